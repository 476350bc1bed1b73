#include "model/locator.hpp"

#include <cmath>

namespace tenfill {

Locator::Locator(const Model& model, const Vocabulary& vocabulary, const Labels& labels,
                 const std::optional<Timeline>& order)
    : terms_(labels.size()), has_order_(order.has_value()) {
  require_modes(labels.size(), model.modes.size());
  if (order && order->slot_mode) step_ = static_cast<std::uint32_t>(order->period);
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const Mode& mode = model.modes[n];
    auto& ids = to_model_.ids.emplace_back(vocabulary.ids(n)(labels[n]));
    if (order && is_time(*order, n))
      terms_[n] = terms_of(model.timeline ? &vocabulary : nullptr, labels, *order, n);
    for (std::size_t place = 0; place < ids.size(); ++place) {
      if (ids[place] == kUnknownRow || mode.is_trained(ids[place])) continue;
      ids[place] = kUnknownRow;
      // Only real time has neighbours to stand in for a slice.
      if (!model.timeline && !terms_[n].empty()) terms_[n][place] = {};
    }
  }
}

std::uint32_t Locator::last_tick(std::size_t mode) const {
  std::uint32_t last = 0;
  for (const Term& term : terms_[mode]) last = std::max(last, term.tick != kNoTick ? term.tick : 0);
  return last;
}

std::vector<Locator::Term> Locator::terms_of(const Vocabulary* of_real_time, const Labels& labels,
                                             const Timeline& order, std::size_t mode) const {
  // A time that is this close to a tick differs only by a clock's jitter, or by rounding.
  constexpr double kOnTick = 1e-3;
  constexpr double kFarthestTick = 0x1p31;
  const std::vector<std::uint32_t>& ids = to_model_.ids[mode];
  std::vector<Term> terms(ids.size());
  std::vector<std::string> others;
  for (std::size_t n = 0; n < ids.size(); ++n) {
    if (ids[n] == kUnknownRow) {
      others.push_back(labels[mode][n]);
    } else {
      terms[n].tick = mode == order.mode ? order.ticks[ids[n]] * step_ : ids[n];
    }
  }
  if (others.empty() || mode != order.mode || of_real_time == nullptr) return terms;
  const std::vector<double> ticks = of_real_time->times()(others);
  for (std::size_t n = 0, other = 0; n < ids.size(); ++n) {
    const double tick = ids[n] == kUnknownRow ? ticks[other++] : NAN;
    if (!(tick * step_ < kFarthestTick)) continue;
    const double whole = std::floor(tick + kOnTick);
    terms[n] = {static_cast<std::uint32_t>(whole) * step_,
                tick - whole > kOnTick ? static_cast<float>(tick - whole) : 0};
  }
  return terms;
}

void Locator::operator()(LocatedCells& located) const {
  auto& [count, cells, ticks, fractions, is_known, has_known_series] = located;
  ticks.fill(has_order_ ? 0 : kNoTick);
  fractions.fill(0);
  is_known.fill(true);
  has_known_series.fill(true);
  for (std::size_t mode = 0; mode < terms_.size(); ++mode) {
    const bool is_of_time = !terms_[mode].empty();
    for (std::size_t n = 0; is_of_time && n < count; ++n) {
      const Term& term = terms_[mode][cells[n][mode]];
      ticks[n] = ticks[n] != kNoTick && term.tick != kNoTick ? ticks[n] + term.tick : kNoTick;
      fractions[n] += term.fraction;
    }
    const std::uint32_t* ids = to_model_.ids[mode].data();
    for (std::size_t n = 0; n < count; ++n) {
      cells[n][mode] = ids[cells[n][mode]];
      is_known[n] = is_known[n] && cells[n][mode] != kUnknownRow;
      has_known_series[n] = has_known_series[n] && (is_of_time || cells[n][mode] != kUnknownRow);
    }
  }
}

}  // namespace tenfill
