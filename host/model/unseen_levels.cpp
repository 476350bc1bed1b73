#include "model/unseen_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tenfill {

// Each mode in turn takes the mean of what the others leave. The one with the most ids goes first,
// and effects that rest on few groups shrink.
void UnseenLevels::Effects::fit(const Groups& groups, std::vector<double> numbers) {
  constexpr int kRounds = 6;
  constexpr double kPriorGroups = 0.3;
  numbers.resize(groups.combinations.size());
  mean = std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
  lowest = std::ranges::min(numbers);
  highest = std::ranges::max(numbers);
  for (double& number : numbers) number -= mean;
  of_ids.resize(groups.modes.size());
  for (std::size_t n = 0; n < of_ids.size(); ++n) {
    const auto id_of = [&](const Cell& ids) { return ids[groups.modes[n]]; };
    of_ids[n].resize(std::size_t{id_of(std::ranges::max(groups.combinations, {}, id_of))} + 1);
  }
  std::vector<std::size_t> order(of_ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t n) { return std::pair(of_ids[n].size(), n); });
  for (std::size_t turn = 0; turn < kRounds * order.size(); ++turn) {
    const std::size_t n = order[turn % order.size()];
    std::vector<double>& effects = of_ids[n];
    const auto id_of = [&](std::size_t group) {
      return groups.combinations[group][groups.modes[n]];
    };
    std::vector<double> sums(effects.size());
    std::vector<double> counts(effects.size(), kPriorGroups);
    for (std::size_t group = 0; group < numbers.size(); ++group) {
      sums[id_of(group)] += numbers[group] += effects[id_of(group)];
      ++counts[id_of(group)];
    }
    std::ranges::transform(sums, counts, effects.begin(), std::divides());
    for (std::size_t group = 0; group < numbers.size(); ++group)
      numbers[group] -= effects[id_of(group)];
  }
}

double UnseenLevels::Effects::of(const Groups& groups, const Cell& cell) const {
  double sum = mean;
  for (std::size_t n = 0; n < of_ids.size(); ++n) {
    if (const std::uint32_t id = cell[groups.modes[n]]; id < of_ids[n].size()) sum += of_ids[n][id];
  }
  return std::clamp(sum, lowest, highest);
}

Level UnseenLevels::operator()(const Cell& cell) const {
  std::call_once(once_, [&] {
    std::vector<double> logs(step_.scales.size());
    std::ranges::transform(step_.scales, logs.begin(),
                           [](double scale) { return std::log(scale); });
    offsets_.fit(step_.groups, step_.offsets);
    log_scales_.fit(step_.groups, std::move(logs));
  });
  return {offsets_.of(step_.groups, cell), std::exp(log_scales_.of(step_.groups, cell))};
}

}  // namespace tenfill
