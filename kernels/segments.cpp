#include "segments.hpp"

namespace tenfill {
namespace {

template <class Item>
Places places_of(const std::vector<Item>& items, RowSpan rows) {
  const auto place = [&](std::size_t row) -> std::size_t {
    return std::ranges::lower_bound(items, row, {}, &Item::row) - items.begin();
  };
  return {place(rows.first), place(rows.end())};
}

}  // namespace

Places RowSegments::segments_of(RowSpan rows) const { return places_of(segments, rows); }
Places RowSegments::split_rows_of(RowSpan rows) const { return places_of(split_rows, rows); }

Places RowSegments::parts_of(RowSpan rows) const {
  const auto first_part = [&](std::size_t place) -> std::size_t {
    return place < split_rows.size() ? split_rows[place].first_part : partial_rows;
  };
  const Places splits = split_rows_of(rows);
  return {first_part(splits.begin), first_part(splits.end)};
}

RowSegments::RowSegments(const Problem& problem, std::size_t length) {
  const auto most = static_cast<std::uint32_t>(length);
  const auto& counts = problem.held_counts.empty() ? problem.counts : problem.held_counts;
  segments.reserve(counts.size());
  std::uint64_t begin = 0;
  for (std::uint32_t row = 0; row < counts.size(); ++row) {
    const std::uint32_t count = counts[row];
    if (count <= most) {
      segments.push_back({begin, count, row, row, false});
    } else {
      const SplitRow split = {row, static_cast<std::uint32_t>(partial_rows),
                              static_cast<std::uint32_t>(divide_up(count, most))};
      for (std::uint32_t part = 0; part < split.parts; ++part) {
        segments.push_back({begin + part * most, std::min(most, count - part * most), row,
                            split.first_part + part, true});
      }
      split_rows.push_back(split);
      partial_rows += split.parts;
    }
    begin += count;
  }
}

}  // namespace tenfill
