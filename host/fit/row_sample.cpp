#include "fit/row_sample.hpp"

#include <algorithm>

#include "data/labels.hpp"
#include "data/random.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// The entries of all ranks whose row of the axis is kept, with the numbers of the whole axes.
std::vector<Entry> entries_in_rows(std::span<const Entry> entries, const Shard& shard,
                                   std::size_t axis, const std::vector<bool>& is_kept) {
  const std::vector<std::uint32_t> places = shard.places();
  std::vector<Entry> own;
  for (Entry entry : entries) {
    if (!shard.is_whole()) entry.index[shard.axis()] = places[entry.index[shard.axis()]];
    if (is_kept[entry.index[axis]]) own.push_back(entry);
  }
  if (shard.is_whole()) return own;
  std::vector<Entry> all = joined<Entry>(shard.team(), own);
  std::ranges::sort(all, {}, &Entry::index);
  return all;
}

}  // namespace

std::optional<RowSample> RowSample::of(const Problem& whole, std::uint64_t seed, int threads) {
  constexpr double kLeastEntries = 60'000;
  constexpr double kLeastShare = 1.0 / 16;
  constexpr double kMostShare = 0.25;
  constexpr std::size_t kLeastValid = 1000;
  const double share =
      std::max(kLeastShare, kLeastEntries / static_cast<double>(whole.train_count()));
  if (share > kMostShare) return std::nullopt;
  const Geometry geometry = whole.whole_geometry();
  const std::size_t longest = geometry.axes_by_length().front();
  std::vector<bool> is_kept;
  for (Random random(hash(seed, "rows")); is_kept.size() < geometry.shape[longest];)
    is_kept.push_back(random.uniform() < share);

  RowSample sample;
  sample.train_ = entries_in_rows(whole.train, whole.shard, longest, is_kept);
  sample.valid_ = entries_in_rows(whole.valid, whole.shard, longest, is_kept);
  RowMap to_sample;
  Shape shape{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    std::vector<std::uint32_t>& rows = to_sample.rows[axis];
    rows.assign(geometry.shape[axis], kUnknownRow);
    for (const Entry& entry : sample.train_) rows[entry.index[axis]] = 0;
    for (std::uint32_t& row : rows) {
      if (row == kUnknownRow) continue;
      row = static_cast<std::uint32_t>(shape[axis]++);
      sample.seeds_[axis].push_back(hash(hash(seed, axis), row));
    }
  }
  for (std::vector<Entry>* entries : {&sample.train_, &sample.valid_}) {
    for (Entry& entry : *entries) entry.index = to_sample(entry.index);
  }
  std::erase_if(sample.valid_, [](const Entry& entry) { return !is_known(entry.index); });
  if (sample.valid_.size() < kLeastValid) return std::nullopt;
  sample.problem_ =
      make_problem({.shape = shape, .is_signed = geometry.is_signed}, sample.train_, threads);
  sample.problem_.time_axis = whole.time_axis;
  sample.problem_.valid = sample.valid_;
  sample.problem_.layouts = std::make_shared<LayoutCache>();
  return sample;
}

}  // namespace tenfill
