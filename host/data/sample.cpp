#include "data/sample.hpp"

#include <algorithm>

#include "data/canonical.hpp"
#include "data/labels.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

/// The share of each axis's rows to keep, for that share of the cells. Long axes give up the most.
std::array<double, kAxes> row_shares(const Shape& shape, double cell_share) {
  constexpr double kStep = 0.9;
  std::array<double, kAxes> shares = {1, 1, 1};
  const auto rows_left = [&](std::size_t axis) {
    return shares[axis] * static_cast<double>(shape[axis]);
  };
  while (shares[0] * shares[1] * shares[2] > cell_share)
    shares[std::ranges::max(std::array<std::size_t, kAxes>{0, 1, 2}, {}, rows_left)] *= kStep;
  return shares;
}

}  // namespace

Tensor sample_of(const Context& context, const TensorPart& part, std::size_t size,
                 std::span<const Entry> wanted, std::uint64_t seed) {
  constexpr std::size_t kGrain = 1 << 18;
  const Shape shape = part.shape();
  const auto entries = static_cast<double>(total(context.team, part.entries.size()));
  const std::array<double, kAxes> shares = row_shares(shape, static_cast<double>(size) / entries);
  std::array<std::vector<std::uint8_t>, kAxes> is_kept;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    Random random(hash(hash(seed, "sample"), axis));
    while (is_kept[axis].size() < shape[axis])
      is_kept[axis].push_back(random.uniform() < shares[axis] ? 1 : 0);
    for (const Entry& entry : wanted) is_kept[axis][entry.index[axis]] = 1;
  }

  std::vector<std::vector<Entry>> found(divide_up(part.entries.size(), kGrain));
  parallel_ranges(part.entries.size(), kGrain, context.threads,
                  [&](std::size_t begin, std::size_t end) {
                    for (const Entry& entry : part.entries.subspan(begin, end - begin)) {
                      const auto [i, j, k] = entry.index;
                      if ((is_kept[0][i] & is_kept[1][j] & is_kept[2][k]) != 0)
                        found[begin / kGrain].push_back(entry);
                    }
                  });
  std::vector<Entry> own;
  for (const std::vector<Entry>& some : found) own.insert(own.end(), some.begin(), some.end());
  const std::vector<Entry> all = joined<Entry>(context.team, own);

  Tensor sample = {.entries = {all.begin(), all.end()}, .prefixes = part.prefixes};
  sample.labels.resize(part.modes());
  if (context.team.size() > 1) sort_entries(sample.entries, shape, context.threads);
  sort_prefixes(sample);
  keep_used_ids(sample, sizes_of(part.labels),
                [&](std::size_t mode, std::size_t id) { return part.labels[mode][id]; });
  return sample;
}

}  // namespace tenfill
