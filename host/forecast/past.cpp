#include "forecast/past.hpp"

#include <cmath>
#include <numbers>

namespace tenfill {
namespace {

/// rho^n for each n. From the last one on, nothing is left.
template <std::size_t Count>
struct Powers : std::array<float, Count> {
  constexpr explicit Powers(double rho) : std::array<float, Count>{} {
    constexpr double kLeast = 1e-6;  // Products of less would become subnormal, and slow.
    double power = 1;
    for (std::size_t n = 0; n + 1 < Count && power > kLeast; ++n) {
      (*this)[n] = static_cast<float>(power);
      power *= rho;
    }
  }

  float over(std::uint32_t distance) const {
    return (*this)[std::min<std::size_t>(distance, Count - 1)];
  }
};

using TickPowers = Powers<2048>;
constexpr std::array kOverTicks = {TickPowers(0.2), TickPowers(0.55), TickPowers(0.85),
                                   TickPowers(0.96), TickPowers(0.995)};
constexpr Powers<96> kOverDays(0.85);

/// Writes the numbers of one cell to one row after the other.
class CellColumn {
 public:
  CellColumn(Lanes* rows, std::size_t cell) : next_(rows), cell_(cell) {}

  void add(std::initializer_list<float> numbers) {
    for (const float number : numbers) (*next_++)[cell_] = number;
  }

 private:
  Lanes* next_;
  std::size_t cell_;
};

}  // namespace

Past::Slot Past::Slot::on(std::uint32_t later_day) const {
  const float factor = kOverDays.over(later_day - day);
  return {factor * sum, factor * count, last, day};
}

void Past::Slot::add(std::uint32_t new_day, float value) {
  constexpr float kTrace = 1e-20F;  // It keeps a long run of zeros from becoming subnormal.
  const Slot faded = on(new_day);
  *this = {faded.sum + value + kTrace, faded.count + 1, value, new_day};
}

Past::Past(const Setting& setting)
    : setting_(setting), of_days_(setting.cycle), of_weeks_(kWeek * of_days_.size()) {}

void Past::clear() {
  for (const std::uint32_t place : used_) of_weeks_[place] = of_days_[place % setting_.cycle] = {};
  used_.clear();
  sums_ = {};
  count_ = 0;
}

Past::Sums Past::faded_to(std::uint32_t tick) const {
  Sums faded = sums_;
  for (std::size_t memory = 0; memory < kMemories; ++memory) {
    const float factor = kOverTicks[memory].over(tick - last_tick_);
    for (float& sum : faded[memory]) sum *= factor;
  }
  return faded;
}

Past::Usual Past::usual_at(std::uint32_t tick, float otherwise) const {
  constexpr float kOtherDaysWeight = 0.03F;
  const std::uint32_t place = tick % setting_.cycle;
  const Slot& slot = of_days_[place];
  if (slot.count == 0) return {otherwise, otherwise, {.last = otherwise}};
  const Slot same_day =
      of_weeks_[tick / setting_.cycle % kWeek * setting_.cycle + place].on(slot.day);
  return {slot.sum / slot.count,
          (same_day.sum + kOtherDaysWeight * slot.sum) /
              (same_day.count + kOtherDaysWeight * slot.count),
          slot};
}

void Past::add(std::uint32_t tick, float value) {
  constexpr float kTrace = 1e-20F;
  if (count_++ == 0) {
    first_tick_ = tick;
    lowest_ = highest_ = last_ = value;
  }
  highest_ = std::max(highest_, value);
  lowest_ = std::min(lowest_, value);
  const std::uint32_t day = tick / setting_.cycle;
  const std::uint32_t place = tick % setting_.cycle;
  const auto [daily, weekly, slot] = usual_at(tick, value);
  const float drift = (value - slot.last) / static_cast<float>(std::max(day - slot.day, 1U));
  const std::array<float, kSumKinds> own = {
      1,     value, value - daily,           value - weekly,
      daily, drift, std::abs(value - daily), std::abs(value - last_)};
  sums_ = faded_to(tick);
  for (auto& sums : sums_) {
    for (std::size_t kind = 0; kind < kSumKinds; ++kind) sums[kind] += own[kind] + kTrace;
  }
  const auto in_week = static_cast<std::uint32_t>(day % kWeek * setting_.cycle + place);
  if (of_weeks_[in_week].count == 0) used_.push_back(in_week);
  of_weeks_[in_week].add(day, value);
  of_days_[place].add(day, value);
  before_last_ = std::exchange(last_, value);
  last_tick_ = tick;
}

// A trend may go on at twice the pace that it has had.
Range Past::range_at(std::uint32_t target) const {
  const float further = 2 * static_cast<float>(target - last_tick_) /
                        static_cast<float>(last_tick_ - first_tick_ + 1);
  return range_around(lowest_, sums_.back()[kValues] / sums_.back()[kCount], highest_, count_,
                      further);
}

// The factors of the origin's own day have seen the rest of that day, so only earlier days count.
std::array<float, 3> Past::means_of(std::span<const float> members, std::uint32_t target) const {
  constexpr std::array kRhos = {0.0F, 0.55F, 0.9F};
  constexpr std::size_t kMostDays = 24;
  const std::size_t cycle = setting_.cycle;
  const std::size_t days = cycle == 1 ? members.size() : (members.size() - 1) / cycle;
  if (days == 0) return {last_, last_, last_};
  std::array<float, kRhos.size()> sums{};
  std::array<float, kRhos.size()> counts{};
  for (std::size_t day = days - std::min(days, kMostDays); day < days; ++day) {
    for (std::size_t n = 0; n < kRhos.size(); ++n) {
      sums[n] = kRhos[n] * sums[n] + members[day * cycle + target % cycle];
      counts[n] = kRhos[n] * counts[n] + 1;
    }
  }
  return {sums[0] / counts[0], sums[1] / counts[1], sums[2] / counts[2]};
}

float Past::propose(std::uint32_t origin, std::uint32_t target, std::span<const float> members,
                    Batch& batch) const {
  const Sums sums = faded_to(origin);
  // With few values, a mean shrinks toward a prior.
  const auto mean = [&](Sum kind, std::size_t memory, float prior = 0, float weight = 0.05F) {
    return (sums[memory][kind] + weight * prior) / (sums[memory][kCount] + weight);
  };
  const auto level = [&](std::size_t memory) { return mean(kValues, memory, last_, 0.02F); };
  const auto [usual, weekly, slot] = usual_at(target, level(4));
  // How far off the usual value mostly is. A few values that agree prove little.
  const float scale =
      mean(kSizes, 3, mean(kSizes, 4), 0.3F) + setting_.typical / (1 + 3 * sums[4][kCount]);
  // The residual, if the usual value is off by the same factor as it has been lately.
  const auto ratio = [&, base = usual](std::size_t memory) {
    const auto& own = sums[memory];
    return 2 * base * own[kResiduals] /
           (std::abs(own[kUsualValues]) + std::abs(own[kValues]) + scale);
  };
  const auto unrest = [&](Sum kind, std::size_t memory) {
    return quick_log2(mean(kind, memory, scale, 0.3F) / scale + 0.1F);
  };
  // Beyond what the gate has learnt, a trend slows down, and ends at twice that distance.
  const auto horizon = static_cast<float>(target - origin);
  const auto farthest = static_cast<float>(setting_.farthest);
  const float reach = horizon <= farthest ? horizon : farthest * (2 - farthest / horizon);
  const float days = std::ceil(reach / static_cast<float>(setting_.cycle));
  const auto [factors_now, factors_lately, factors_mostly] = means_of(members, target);

  CellColumn proposals(batch.proposals.data(), batch.count);
  proposals.add({last_ - usual, last_ - before_last_, weekly - usual, slot.last - usual});
  proposals.add(
      {usual_at(target - 1, usual).daily - usual, usual_at(target + 1, usual).daily - usual});
  for (std::size_t memory = 0; memory < kMemories; ++memory)
    proposals.add({level(memory) - usual, mean(kResiduals, memory)});
  proposals.add({ratio(1), ratio(2), ratio(3)});
  proposals.add({mean(kWeeklyResiduals, 0), mean(kWeeklyResiduals, 2), mean(kWeeklyResiduals, 3)});
  proposals.add({mean(kDrifts, 2) * std::min(days, float{kWeek}), mean(kDrifts, 4) * days});
  proposals.add({factors_now - usual, factors_lately - usual, factors_mostly - usual, scale});

  CellColumn inputs(batch.inputs.data(), batch.count);
  for (const Lanes& row : batch.proposals) inputs.add({squashed(row[batch.count], scale)});
  const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(target % setting_.cycle) /
                      static_cast<float>(setting_.cycle);
  const auto age = static_cast<float>(origin - last_tick_);
  inputs.add(
      {quick_log2(std::min(horizon, farthest)), 1 / horizon, std::sin(angle), std::cos(angle)});
  inputs.add({quick_log2(1 + std::min(age, farthest)), quick_log2(sums[2][kCount] + 0.3F),
              1 / (sums[4][kCount] + 1), 1 / (slot.count + 1)});
  inputs.add({unrest(kSizes, 2), unrest(kJumps, 1), unrest(kJumps, 3)});
  inputs.add({quick_log2(std::abs(usual) / scale + 0.1F), quick_log2(scale / setting_.typical), 1});
  return usual;
}

}  // namespace tenfill
