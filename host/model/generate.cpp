#include "tenfill/generate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "data/labels.hpp"
#include "data/random.hpp"
#include "model/draw_cells.hpp"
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

void check_memory(const GenerateOptions& options) {
  const auto entries = static_cast<double>(options.entries);
  double bytes = entries * sizeof(Entry);
  for (const std::size_t size : options.shape) {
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

void check(const GenerateOptions& options) {
  const Shape& shape = options.shape;
  for (const std::size_t rows : shape) {
    check_range("the size of a mode", static_cast<double>(rows), 1, kUnknownRow - 1);
  }
  if (options.entries == 0) throw InputError("the number of entries must be at least 1");
  if ((options.entries - 1) / shape[0] / shape[1] >= shape[2]) {
    throw InputError(fmt::format("{} entries do not fit in the {} cells of a {}x{}x{} tensor",
                                 options.entries, shape[0] * shape[1] * shape[2], shape[0],
                                 shape[1], shape[2]));
  }
  check_range("rank", static_cast<double>(options.rank), 1, kMaxRank);
  check_range("noise", options.noise, 0, kMaxNoise);
  check_range("skew", options.skew, 0, kMaxSkew);
  check_memory(options);
}

/// Labels the rows that have an entry, counting from 1, and maps the drawn rows to those.
RowMap label_used_rows(const Shape& shape, Tensor& tensor) {
  RowMap to_used;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    to_used.rows[mode].assign(shape[mode], kUnknownRow);
  }
  for (const Entry& entry : tensor.entries) {
    for (std::size_t mode = 0; mode < kAxes; ++mode) to_used.rows[mode][entry.index[mode]] = 0;
  }
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    for (std::size_t row = 0; row < shape[mode]; ++row) {
      if (to_used.rows[mode][row] == kUnknownRow) continue;
      to_used.rows[mode][row] = static_cast<std::uint32_t>(tensor.labels[mode].size());
      tensor.labels[mode].push_back(std::to_string(row + 1));
    }
  }
  return to_used;
}

/// A log-normal draw with mean 1, whose logarithm has the standard deviation `sigma`.
double log_normal(double sigma, Random& random) {
  return std::exp(sigma * (random.normal() - sigma / 2));
}

/// Each row has a log-normal level, as a few users and services are much slower than the rest,
/// times exponential parameters. The expected value of a cell is 1.05 at any rank.
Model plant_model(const Labels& labels, const GenerateOptions& options) {
  constexpr std::array<double, kAxes> kLevelSigma = {0.7, 0.9, 0.4};
  constexpr double kMeanBias = 0.1;
  const double mean_factor = 0.5 / std::sqrt(static_cast<double>(options.rank));

  Model model{.labels = labels, .rank = options.rank};
  parallel_for(kAxes, options.threads, [&](std::size_t mode) {
    const std::uint64_t seed = hash(hash(options.seed, "model"), mode);
    model.factors[mode].reserve(labels[mode].size() * options.rank);
    for (const std::string& label : labels[mode]) {
      Random random(hash(seed, label));
      const double level = log_normal(kLevelSigma[mode], random);
      const auto draw = [&](double mean) {
        return static_cast<float>(-level * mean * std::log1p(-random.uniform()));
      };
      model.biases[mode].push_back(draw(kMeanBias));
      for (std::size_t r = 0; r < options.rank; ++r) {
        model.factors[mode].push_back(draw(mean_factor));
      }
    }
  });
  return model;
}

}  // namespace

Tensor generate(const GenerateOptions& options) {
  check(options);
  Tensor tensor{.entries = draw_cells(options)};
  const RowMap to_used = label_used_rows(options.shape, tensor);
  const Model model = plant_model(tensor.labels, options);
  const Predictor planted(model, to_used);

  // A log-normal factor with mean 1 has the variance exp(sigma^2) - 1.
  const double sigma = std::sqrt(std::log1p(options.noise * options.noise));
  const std::uint64_t seed = hash(options.seed, "noise");
  parallel_ranges(
      options.entries, kItemsPerTask, options.threads, [&](std::size_t begin, std::size_t end) {
        Random random(hash(seed, begin));
        for (std::size_t n = begin; n < end; ++n) {
          Entry& entry = tensor.entries[n];
          entry.value = static_cast<float>(planted(entry.index).value * log_normal(sigma, random));
          entry.index = to_used(entry.index);
        }
      });
  return tensor;
}

}  // namespace tenfill
