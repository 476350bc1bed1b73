#include "data/borrow_series.hpp"

#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

SeriesValues copy_of(const std::vector<SeriesRange>& series, const SeriesValues& values) {
  SeriesValues copy;
  for (const SeriesRange& one : series) {
    const auto begin = static_cast<std::uint32_t>(copy.points.size());
    const std::span<const TimedValue> points = values.points_of(one);
    copy.series.push_back({one.key, begin, begin + one.end - one.begin});
    copy.points.insert(copy.points.end(), points.begin(), points.end());
  }
  return copy;
}

}  // namespace

void borrow_series(const Context& context, const SeriesKeys& keys, SeriesValues& values,
                   const std::function<std::vector<SeriesRange>(std::size_t rank)>& lent_to) {
  Team& team = context.team;
  if (team.size() == 1) return;
  std::vector<SeriesValues> lent(team.size());
  std::vector<std::span<const SeriesRange>> series(team.size());
  std::vector<std::span<const TimedValue>> points(team.size());
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    if (rank != team.rank()) lent[rank] = copy_of(lent_to(rank), values);
    series[rank] = lent[rank].series;
    points[rank] = lent[rank].points;
  }
  std::vector<std::vector<SeriesRange>> runs = swap_lists(team, series);
  std::vector<std::uint32_t> starts(team.size());
  std::size_t count = values.points.size();
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    starts[rank] = static_cast<std::uint32_t>(count);
    if (!runs[rank].empty()) count += runs[rank].back().end;
    for (SeriesRange& run : runs[rank])
      run = {run.key, starts[rank] + run.begin, starts[rank] + run.end};
  }
  if (count > UINT32_MAX)
    throw InputError("a rank can hold at most 4,294,967,295 entries, with those that it borrows");
  values.points.reserve(count);
  values.points.resize(count);
  swap_into(team, points, [&](std::size_t rank, std::size_t size) {
    return std::span(values.points).subspan(starts[rank], size);
  });
  lent.clear();
  runs[team.rank()] = std::move(values.series);
  values = join_runs(std::move(values.points), std::move(runs), keys.count(), context.threads);
}

}  // namespace tenfill
