#include "correction/batch_maker.hpp"

#include <cmath>

namespace tenfill {
namespace {

constexpr std::size_t kNoStretch = SIZE_MAX;

}  // namespace

BatchMaker::BatchMaker(const Layout& layout, const Base& base, float typical, const Batch::Use& use)
    : layout_(layout),
      base_(base),
      typical_(typical),
      use_(use),
      batch_(layout.sources.gate_shape()) {
  for (Side& side : evidence_.sides) side.distance.fill(kNoNeighbour);
  for (Buffer<FadedSums>& sums : faded_) sums.resize(kStretch + 2 * kStretchMargin);
}

void BatchMaker::fade_around(const Sheet& sheet, const PlaceInRow& place) {
  const std::size_t stretch = (place.next - place.row.begin) / kStretch;
  if (std::exchange(stretch_, stretch) == stretch) return;
  const std::size_t first = place.row.begin + stretch * kStretch;
  first_faded_ = stretch > 0 ? first - kStretchMargin : first;
  const std::size_t count =
      std::min(place.row.end, first + kStretch + kStretchMargin) - first_faded_;
  cpu::fade({{sheet.ticks.data() + first_faded_, count},
             sheet.values.data() + first_faded_,
             sheet.residuals.data() + first_faded_},
            faded_[0].data(), faded_[1].data());
}

void BatchMaker::find_beside(const Sheet& sheet, std::size_t panel) {
  for (std::size_t at = 0; at < beside_.size(); ++at) {
    const std::ptrdiff_t way = sheet.way_beside(panel, at, layout_);
    const std::size_t earlier = way < 0 ? panel - (at / 2 + 1) : panel;
    beside_[at] = {way != 0 ? sheet.likenesses[earlier][at / 2] : 0, way};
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
  PlaceInRow place = {sheet.rows[row], row * layout_.ticks};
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
                                  sheet.ranges[row]};
    evidence_.base[batch_.count] = base;
    if (layout_.sources.has_time) fade_around(sheet, place);
    gather_evidence(sheet.view, place, {{faded_[0].data(), faded_[1].data()}, first_faded_},
                    beside_.data(), evidence_, batch_.count);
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
