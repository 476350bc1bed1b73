#include "correction/batch_maker.hpp"

#include <cmath>

namespace tenfill {
namespace {

/// Faded sums are taken over a fixed stretch of a series' points, and a margin beyond which too
/// little is left to matter. So their cost and their rounding do not depend on what else is asked.
constexpr std::size_t kStretch = 1024;
constexpr std::size_t kMargin = 256;
constexpr std::size_t kNoStretch = SIZE_MAX;

/// `own` is the cell's residual if it is observed, and else null.
void set_fibre(const FibreSums& sums, const float* own, Fibre& fibre, std::size_t n) {
  const float residual = own != nullptr ? *own : 0;
  fibre.count[n] = sums.count - (own != nullptr ? 1.0F : 0.0F);
  fibre.residuals[n] = sums.residuals - residual;
  fibre.sizes[n] = sums.sizes - std::abs(residual);
}

}  // namespace

BatchMaker::BatchMaker(const Layout& layout, const Base& base, float typical, const Batch::Use& use)
    : layout_(layout),
      base_(base),
      typical_(typical),
      use_(use),
      batch_(layout.sources.gate_shape()) {
  for (Side& side : evidence_.sides) side.distance.fill(kNoNeighbour);
  for (Buffer<cpu::FadedSums>& sums : faded_) sums.resize(kStretch + 2 * kMargin);
}

void BatchMaker::fade_around(const Sheet& sheet, const Place& place) {
  const std::size_t stretch = (place.next - place.row.begin) / kStretch;
  if (std::exchange(stretch_, stretch) == stretch) return;
  const std::size_t first = place.row.begin + stretch * kStretch;
  first_faded_ = stretch > 0 ? first - kMargin : first;
  const std::size_t count = std::min(place.row.end, first + kStretch + kMargin) - first_faded_;
  cpu::fade({{sheet.ticks.data() + first_faded_, count},
             sheet.values.data() + first_faded_,
             sheet.residuals.data() + first_faded_},
            faded_[0].data(), faded_[1].data());
}

[[gnu::always_inline]] inline void BatchMaker::add_side(const Sheet& sheet, const Place& place,
                                                        std::size_t side) {
  const std::size_t n = batch_.count;
  Side& to = evidence_.sides[side];
  const std::span crossings = std::span(evidence_.crossings).first(layout_.sources.across_series);
  const auto exists = [&](std::size_t point) {
    return point - place.row.begin < place.row.end - place.row.begin;
  };
  const auto distance = [&](std::uint32_t from, std::size_t point) {
    return static_cast<float>(side == 0 ? from - sheet.ticks[point] : sheet.ticks[point] - from);
  };
  const std::size_t point = side == 0 ? place.next - 1 : place.next + (place.is_observed ? 1 : 0);
  if (!exists(point)) {
    // What an earlier cell left in the other lanes fades to nothing over this distance.
    to.distance[n] = kNoNeighbour;
    to.slope[n] = 0;
    return;
  }
  const float value = sheet.values[point];
  const std::size_t beyond = side == 0 ? point - 1 : point + 1;
  to.distance[n] = distance(place.tick, point);
  to.value[n] = value;
  to.residual[n] = sheet.residuals[point];
  to.slope[n] =
      exists(beyond) ? (value - sheet.values[beyond]) / distance(sheet.ticks[point], beyond) : 0;
  const cpu::FadedSums& sums = faded_[side][point - first_faded_];
  for (std::size_t at = 0; at < sums.size(); ++at) to.faded[at][n] = sums[at];
  const std::size_t cell = place.first_cell + sheet.ticks[point];
  for (std::size_t direction = 0; direction < crossings.size(); ++direction)
    crossings[direction].leftovers[side][n] =
        value - sheet.crossed[direction].estimates[kValueField][cell];
}

void BatchMaker::find_beside(const Sheet& sheet, std::size_t panel) {
  for (std::size_t at = 0; at < beside_.size(); ++at) {
    beside_[at] = {};
    const std::optional<std::uint64_t> other = layout_.panel_beside(sheet.panels[panel], at);
    if (!other) continue;
    // The sheet has every panel between the two.
    const std::size_t place = panel + (*other - sheet.panels[panel]);
    beside_[at] = {sheet.likenesses[std::min(panel, place)][at / 2],
                   static_cast<std::ptrdiff_t>((place - panel) * layout_.panel_cells())};
  }
}

void BatchMaker::add_beside(const Sheet& sheet, const Place& place) {
  const std::size_t n = batch_.count;
  for (std::size_t at = 0; at < beside_.size(); ++at) {
    const auto [likeness, way] = beside_[at];
    const std::size_t cell = place.first_cell + place.tick + way;
    Beside& to = evidence_.beside[at];
    to.likeness[n] = likeness;
    to.missing[n] = way != 0 ? sheet.missing[cell] : 1;
    to.value[n] = sheet.fields[kValueField][cell];
    to.residual[n] = sheet.fields[kResidualField][cell];
    to.surprise[n] = sheet.fields[kSurpriseField][cell];
  }
}

void BatchMaker::add_other_days(const Sheet& sheet, const Place& place) {
  const std::size_t n = batch_.count;
  const auto both_ways = [&](const Buffer<float>& field, std::size_t days, float beyond) {
    const std::size_t lag = days * layout_.order.period;
    const std::size_t cell = place.first_cell + place.tick;
    return (place.tick >= lag ? field[cell - lag] : beyond) +
           (place.tick + lag < layout_.ticks ? field[cell + lag] : beyond);
  };
  OtherDays& to = evidence_.other_days;
  for (std::size_t at = 0; at < OtherDays::kLags; ++at)
    to.surprises[at][n] = both_ways(sheet.fields[kSurpriseField], OtherDays::lag(at), 0);
  to.residuals[n] = both_ways(sheet.fields[kResidualField], 1, 0);
  to.missing[n] = both_ways(sheet.missing, 1, 1);
}

[[gnu::always_inline]] inline void BatchMaker::add_crossings(const Sheet& sheet,
                                                             const Place& place) {
  const std::size_t n = batch_.count;
  const std::size_t cell = place.first_cell + place.tick;
  const float* own = place.is_observed ? &sheet.residuals[place.next] : nullptr;
  set_fibre(place.row.sums, own, evidence_.series, n);
  for (std::size_t direction = 0; direction < layout_.sources.directions; ++direction) {
    const auto& [columns, estimates] = sheet.crossed[direction];
    Crossing& to = evidence_.crossings[direction];
    set_fibre(columns[layout_.unfoldings[direction].column_of(cell)], own, to.column, n);
    to.residual[n] = estimates[kResidualField][cell];
    to.value[n] = estimates[kValueField][cell];
    if (!estimates[kSurpriseField].empty()) to.surprise[n] = estimates[kSurpriseField][cell];
  }
}

void BatchMaker::add(const Sheet& sheet, std::uint64_t key,
                     std::span<const Point<std::uint32_t>> queries) {
  const std::size_t row = sheet.row_of(key, layout_);
  if (layout_.sources.looks_beside) find_beside(sheet, row / layout_.panel_rows);
  if (!layout_.is_dense()) {
    ticks_.resize(queries.size());
    bases_.resize(queries.size());
    std::ranges::transform(queries, ticks_.begin(), &Point<std::uint32_t>::tick);
    base_.write_at(sheet.series[row], ticks_, bases_.data());
  }
  const std::uint32_t* ticks = sheet.ticks.data();
  const std::size_t end = sheet.rows[row].end;
  Place place = {sheet.rows[row], row * layout_.ticks};
  place.next = std::lower_bound(ticks + place.row.begin, ticks + end, queries[0].tick) - ticks;
  stretch_ = kNoStretch;
  for (std::size_t at = 0; at < queries.size(); ++at) {
    place.tick = queries[at].tick;
    while (place.next < end && ticks[place.next] < place.tick) ++place.next;
    place.is_observed = place.next < end && ticks[place.next] == place.tick;
    const float base = layout_.is_dense() ? sheet.base[place.first_cell + place.tick] : bases_[at];
    batch_.cells[batch_.count] = {key,
                                  queries[at],
                                  sheet.series[row].level,
                                  base,
                                  place.is_observed ? sheet.values[place.next] : NAN,
                                  place.row.range};
    evidence_.base[batch_.count] = base;
    if (layout_.sources.has_time) {
      fade_around(sheet, place);
      add_side(sheet, place, 0);
      add_side(sheet, place, 1);
    }
    if (layout_.sources.has_days) add_other_days(sheet, place);
    if (layout_.sources.looks_beside) add_beside(sheet, place);
    add_crossings(sheet, place);
    if (++batch_.count == kBatchCells) flush();
  }
}

void BatchMaker::flush() {
  if (batch_.count == 0) return;
  cpu::propose_batch(layout_.sources, typical_, evidence_, batch_.proposals.data(),
                     batch_.inputs.data());
  use_(batch_);
  batch_.count = 0;
}

}  // namespace tenfill
