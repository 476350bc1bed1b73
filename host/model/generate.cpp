#include "tenfill/generate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "data/labels.hpp"
#include "data/random.hpp"
#include "model/draw_cells.hpp"
#include "model/grouping.hpp"
#include "model/modes.hpp"
#include "model/predictor.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kItemsPerTask = 1 << 14;
constexpr double kMaxNoise = 10;
constexpr double kMaxSkew = 10;

void check_range(const char* name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  throw InputError(fmt::format("{} must be from {} to {}, not {}", name, low, high, value));
}

/// The axes on which a tensor of these sizes is stored, if every prefix is used.
Shape stored_shape(const std::vector<std::size_t>& sizes) {
  check_range("the number of modes", static_cast<double>(sizes.size()), 1, kMaxModes);
  std::array<double, kAxes> rows = {1, 1, 1};
  for (std::size_t mode = 0; mode < sizes.size(); ++mode) {
    rows[mode < prefix_modes(sizes.size()) ? 0 : axis_of(mode, sizes.size())] *=
        static_cast<double>(sizes[mode]);
  }
  Shape shape{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const bool is_product = axis == 0 && sizes.size() > kAxes;
    check_range(is_product ? "the product of all sizes but the last two" : "the size of a mode",
                rows[axis], 1, kUnknownRow - 1);
    shape[axis] = static_cast<std::size_t>(rows[axis]);
  }
  return shape;
}

void check_memory(const Shape& shape, const GenerateOptions& options) {
  const auto entries = static_cast<double>(options.entries);
  double bytes = entries * sizeof(Entry);
  for (const std::size_t size : shape) {
    // Every row has a weight and a counter for each thread; a used one has labels and factors.
    const auto rows = static_cast<double>(size);
    const std::size_t used_row = 2 * sizeof(std::string) + (options.rank + 1) * sizeof(float);
    bytes += rows * (16.0 + 8.0 * thread_count(options.threads)) +
             std::min(rows, entries) * static_cast<double>(used_row);
  }
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes > memory) {
    throw InputError(fmt::format(
        "generating this tensor needs about {:.0f} bytes; the machine has {:.0f}", bytes, memory));
  }
}

void check(const Shape& shape, const GenerateOptions& options) {
  if (options.entries == 0) throw InputError("the number of entries must be at least 1");
  if ((options.entries - 1) / shape[0] / shape[1] >= shape[2]) {
    throw InputError(fmt::format("{} entries do not fit in the {} cells of a {} tensor",
                                 options.entries, shape[0] * shape[1] * shape[2],
                                 fmt::join(options.shape, "x")));
  }
  check_range("rank", static_cast<double>(options.rank), 1, kMaxRank);
  check_range("noise", options.noise, 0, kMaxNoise);
  check_range("skew", options.skew, 0, kMaxSkew);
  check_memory(shape, options);
}

/// A tensor of the drawn cells. Its ids count from 1, and it has only those that have an entry.
Tensor tensor_of(Buffer<Entry> drawn, const std::vector<std::size_t>& sizes) {
  const std::size_t modes = sizes.size();
  Tensor tensor = {.entries = std::move(drawn)};
  for (std::uint32_t last = kUnknownRow; Entry& entry : tensor.entries) {
    if (modes <= kAxes) break;
    if (std::size_t place = entry.index[0]; std::exchange(last, entry.index[0]) != place) {
      Cell& prefix = tensor.prefixes.emplace_back();
      for (std::size_t mode = prefix_modes(modes); mode-- > 0; place /= sizes[mode])
        prefix[mode] = static_cast<std::uint32_t>(place % sizes[mode]);
    }
    entry.index[0] = static_cast<std::uint32_t>(tensor.prefixes.size() - 1);
  }
  keep_used_ids(tensor, sizes,
                [](std::size_t /*mode*/, std::size_t id) { return std::to_string(id + 1); });
  return tensor;
}

/// A log-normal draw with mean 1, whose logarithm has the standard deviation `sigma`.
double log_normal(double sigma, Random& random) {
  return std::exp(sigma * (random.normal() - sigma / 2));
}

/// Each row has a log-normal level, as a few users and services are much slower than the rest,
/// times exponential parameters. The expected value of a cell is 1.05 at any rank.
Member plant_member(const View& view, const Labels& labels, const GenerateOptions& options) {
  constexpr std::array<double, kAxes> kLevelSigma = {0.7, 0.9, 0.4};
  constexpr double kMeanBias = 0.1;
  const double mean_factor = 0.5 / std::sqrt(static_cast<double>(options.rank));
  Factors factors = {.pairwise_rank = options.rank};
  parallel_for(kAxes, options.threads, [&](std::size_t axis) {
    const std::uint64_t seed = hash(hash(options.seed, "model"), axis);
    for (const std::string& label : group_labels(view.axes[axis], labels)) {
      Random random(hash(seed, label));
      const double level = log_normal(kLevelSigma[axis], random);
      const auto draw = [&](double mean) {
        return static_cast<float>(-level * mean * std::log1p(-random.uniform()));
      };
      factors.biases[axis].push_back(draw(kMeanBias));
      for (std::size_t r = 0; r < options.rank; ++r)
        factors.pairwise[axis].push_back(draw(mean_factor));
    }
  });
  return {view, std::move(factors)};
}

}  // namespace

Tensor generate(const GenerateOptions& options) {
  const Shape shape = stored_shape(options.shape);
  check(shape, options);
  Tensor tensor = tensor_of(draw_cells(shape, options), options.shape);
  const TensorPart all(tensor);
  const View view = balanced_view({options.threads}, all);
  const Model model = make_model(tensor.labels, {}, {plant_member(view, tensor.labels, options)});
  const Buffer<Prediction> planted = Predictor(model, tensor.labels, options.threads)(all);

  // A log-normal factor with mean 1 has the variance exp(sigma^2) - 1.
  const double sigma = std::sqrt(std::log1p(options.noise * options.noise));
  const std::uint64_t seed = hash(options.seed, "noise");
  parallel_ranges(options.entries, kItemsPerTask, options.threads,
                  [&](std::size_t begin, std::size_t end) {
                    Random random(hash(seed, begin));
                    for (std::size_t n = begin; n < end; ++n) {
                      tensor.entries[n].value =
                          static_cast<float>(planted[n].value * log_normal(sigma, random));
                    }
                  });
  return tensor;
}

}  // namespace tenfill
