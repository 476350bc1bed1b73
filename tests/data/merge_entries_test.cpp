#include "data/merge_entries.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

namespace tenfill {
namespace {

using ValuesByIndex = std::map<Index, float>;

Buffer<Entry> in_order(const ValuesByIndex& values) {
  Buffer<Entry> entries;
  for (const auto& [index, value] : values) entries.push_back({index, value});
  return entries;
}

/// Rows that rise by `step`.
RowMap stretching(std::uint32_t rows, std::uint32_t step) {
  RowMap map;
  for (std::vector<std::uint32_t>& axis : map.rows) {
    for (std::uint32_t row = 0; row < rows; ++row) axis.push_back(step * row);
  }
  return map;
}

TEST(MergeEntries, IsTheUnionInWhichAddedValuesWinAlsoInPlace) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed, bool is_in_place, bool moves_ids) {
    Random random(seed);
    const auto draw = [&](std::uint32_t rows) {
      ValuesByIndex values;
      for (std::uint64_t left = random.bits() % 300; left > 0; --left) {
        const auto row = [&] { return static_cast<std::uint32_t>(random.bits() % rows); };
        values[{row(), row(), row()}] = static_cast<float>(random.bits() % 2);
      }
      return values;
    };
    const RowMap to_added = stretching(6, moves_ids ? 2 : 1);
    Buffer<Entry> old = in_order(draw(6));
    const ValuesByIndex added = draw(moves_ids ? 12 : 7);
    ValuesByIndex all = added;
    ValuesByIndex unseen = added;
    for (const Entry& entry : old) {
      const auto [place, is_new] = all.emplace(to_added(entry.index), entry.value);
      if (!is_new && place->second == entry.value) unseen.erase(place->first);
    }
    old.reserve(all.size());
    const MergedEntries merged =
        merge_entries(old, to_added, in_order(added), 2, is_in_place ? &old : nullptr);
    RC_ASSERT((merged.all == in_order(all)));
    RC_ASSERT((merged.unseen == in_order(unseen)));
  }));
}

TEST(MergeEntries, JoinsTheWorkOfSeveralTasks) {
  constexpr std::uint32_t kRows = 1 << 20;
  Buffer<Entry> old(kRows);
  for (std::uint32_t row = 0; row < kRows; ++row) old[row] = {{row, 0, 0}, 1};
  const Buffer<Entry> added = {{{kRows / 2 - 1, 0, 0}, 2},
                               {{kRows / 2 - 1, 0, 1}, 2},
                               {{kRows / 2, 0, 0}, 2},
                               {{kRows, 0, 0}, 2}};
  const Buffer<Entry> all = merge_entries(old, stretching(kRows, 1), added, 2).all;
  ASSERT_EQ(all.size(), kRows + 2);
  EXPECT_EQ(std::ranges::adjacent_find(all, std::greater_equal(), &Entry::index), all.end());
  EXPECT_EQ(std::ranges::count(all, 2, &Entry::value), 4);
}

}  // namespace
}  // namespace tenfill
