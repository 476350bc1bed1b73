#include "data/line_sample.hpp"

#include "data/canonical.hpp"
#include "data/deal.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {

LineSample::LineSample(const Context& context, const TensorPart& part) : entries_(part.entries) {
  constexpr std::size_t kAllUpTo = 2'000'000;
  constexpr double kEntriesForEachAxis = 250'000;
  constexpr std::size_t kGrain = 1 << 18;
  if (context.team.size() == 1) return;
  const Shape shape = part.shape();
  const std::size_t count = total(context.team, part.entries.size());
  if (count > kAllUpTo) {
    Random random(0);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      is_chosen_[axis].resize(shape[axis]);
      for (std::uint8_t& row : is_chosen_[axis])
        row = random.uniform() * static_cast<double>(count) < kEntriesForEachAxis ? 1 : 0;
    }
    // Chance may have chosen no row. One of each of two axes gives lines along all three.
    const Index middle = indices_at(context.team, part.entries, {count / 2}).front();
    const auto axes = Geometry{shape}.axes_by_length();
    for (const std::size_t axis : {axes[0], axes[1]}) is_chosen_[axis][middle[axis]] = 1;
  }
  gathered_ = parallel_collect<Buffer<Entry>>(
      part.entries.size(), kGrain, context.threads,
      [&](std::size_t begin, std::size_t end, Buffer<Entry>& found) {
        for (const Entry& entry : part.entries.subspan(begin, end - begin)) {
          const auto [i, j, k] = entry.index;
          if (count <= kAllUpTo || (is_chosen_[0][i] | is_chosen_[1][j] | is_chosen_[2][k]) != 0)
            found.push_back(entry);
        }
      });
  join_lists(context.team, gathered_);
  sort_entries(gathered_, shape, context.threads);
  entries_ = gathered_;
}

std::span<const Entry> LineSample::along(std::size_t axis, Buffer<Entry>& room) const {
  if (is_chosen_[0].empty()) return entries_;
  const auto has_chosen_row = [&](const Entry& entry, std::size_t other) {
    return is_chosen_[other % kAxes][entry.index[other % kAxes]] != 0;
  };
  std::ranges::copy_if(entries_, std::back_inserter(room), [&](const Entry& entry) {
    return has_chosen_row(entry, axis + 1) || has_chosen_row(entry, axis + 2);
  });
  return room;
}

}  // namespace tenfill
