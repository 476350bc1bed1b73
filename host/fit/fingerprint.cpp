#include "fit/fingerprint.hpp"

#include <fmt/format.h>

#include <atomic>
#include <bit>

#include "data/random.hpp"
#include "fit/options.hpp"
#include "fit/steering.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// A sum, so that neither the order nor the threads nor the ranks matter.
std::uint64_t hash_entries(std::span<const Entry> entries, const Shard& shard, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  const std::vector<std::uint32_t> places = shard.places();
  std::atomic<std::uint64_t> own = 0;
  parallel_ranges(entries.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (const Entry& entry : entries.subspan(begin, end - begin)) {
      const auto row = [&](std::size_t axis) -> std::uint64_t {
        return axis == shard.axis() ? places[entry.index[axis]] : entry.index[axis];
      };
      const std::uint64_t value = std::bit_cast<std::uint32_t>(entry.value);
      sum += mix((row(1) << 32 | row(0)) * kGoldenRatio + (value << 32 | row(2)));
    }
    own += sum;
  });
  return total(shard.team(), own.load());
}

}  // namespace

std::uint64_t fingerprint_of(const Problem& data, const TrainOptions& options, int threads) {
  // An open choice is hashed as the value that stands in for it here, and as the word "open".
  const Recipe recipe = recipe_of(options, false);
  const Problem problem = with_recipe(data, recipe);
  const Geometry geometry = problem.whole_geometry();
  std::string settings =
      fmt::format("{} {} {} {} {} {} {} {} {} {}", static_cast<int>(recipe.solver),
                  static_cast<int>(recipe.extrapolation), geometry.pairwise_rank, geometry.bias,
                  recipe.lambda.value_or(-1), recipe.momentum.value_or(-1), most_trials(recipe),
                  recipe.max_iterations, recipe.tolerance, recipe.seed);
  if (!problem.is_plain())
    settings += fmt::format(" {} {}", geometry.cp_rank, static_cast<int>(problem.weighting));
  if (leaves_a_choice(options)) {
    settings +=
        fmt::format(" open {} {} {} {}", static_cast<int>(options.form), options.rank.value_or(0),
                    static_cast<int>(options.weights), static_cast<int>(options.path));
  }
  std::uint64_t print = hash(hash_entries(problem.train, problem.shard, threads), settings);
  print = hash(print, hash_entries(problem.valid, problem.shard, threads));
  for (const std::size_t rows : geometry.shape) print = hash(print, rows);
  return print;
}

std::uint64_t hash_floats(std::uint64_t print, std::span<const float> values) {
  for (const float value : values) print = hash(print, std::bit_cast<std::uint32_t>(value));
  return print;
}

std::uint64_t fingerprint_of(const Factors& factors) {
  std::uint64_t print = 0;
  for (const auto* term : {&factors.pairwise, &factors.biases, &factors.cp}) {
    for (const std::vector<float>& values : *term) print = hash_floats(print, values);
  }
  return print;
}

}  // namespace tenfill
