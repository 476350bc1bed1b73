#pragma once

#include <cmath>
#include <cstdint>
#include <map>

namespace tenfill {

/// Which of two cells is closer to a third, over many such duels. A lead is 1 if only the first has
/// the very value, and -1 if only the second, so that neither units nor a wild value can sway it.
class Duels {
 public:
  /// Duels at the same `id` stand or fall together. One in which a cell is missing has a distance
  /// of NaN, and does not count.
  void add(std::uint32_t id, double first_distance, double second_distance) {
    const double first = std::sqrt(first_distance);
    const double second = std::sqrt(second_distance);
    if (!(first + second > 0)) return;
    const double lead = (second - first) / (second + first);
    for (Tally* tally : {&all_, &by_id_[id]}) *tally = {tally->count + 1, tally->leads + lead};
    squares_ += lead * lead;
  }

  /// Whether the first led by this much on average, and by more than chance would explain: that of
  /// the cells, and that of the order of the ids.
  bool reach(double lead) const {
    constexpr double kDeviationsOfIds = 3;
    constexpr double kForFewIds = 12;
    const auto freedom = static_cast<double>(by_id_.size()) - 1;
    double scatter = 0;
    for (const auto& [id, tally] : by_id_)
      scatter += std::pow(tally.leads - tally.count * all_.leads / all_.count, 2);
    return freedom > 0 && all_.leads > lead * all_.count &&
           all_.leads > kDeviations * std::sqrt(squares_) &&
           all_.leads > (kDeviationsOfIds + kForFewIds / freedom) *
                            std::sqrt(scatter * (freedom + 1) / freedom);
  }

  /// Whether more duels would hardly change that, or would take too long.
  bool are_enough() const {
    constexpr double kFewest = 2000;
    constexpr double kMost = 20'000;
    return all_.count >= kMost ||
           (all_.count >= kFewest &&
            (all_.leads <= 0 || all_.leads > 3 * kDeviations * std::sqrt(squares_)));
  }

 private:
  static constexpr double kDeviations = 3.5;

  struct Tally {
    double count = 0, leads = 0;
  };

  Tally all_;
  std::map<std::uint32_t, Tally> by_id_;
  double squares_ = 0;
};

}  // namespace tenfill
