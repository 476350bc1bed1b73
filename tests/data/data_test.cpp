#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "data/canonical.hpp"
#include "data/decimal.hpp"
#include "data/id_table.hpp"
#include "data/labels.hpp"
#include "data/random.hpp"

namespace tenfill {
namespace {

using Strings = std::vector<std::string>;
using Rows = std::vector<std::uint32_t>;

std::string canonical(std::string_view text) {
  return canonical_spelling(parse_decimal(text).value());
}

TEST(Decimal, HasOneSpellingForEachValue) {
  const std::map<std::string, Strings> spellings = {
      {"7", {"7", "007", "+7", "7.", "7.0", "7.000000000000000000e+00", "70e-1", ".07E2"}},
      {"0", {"0", "-0", "00.00", "0e99999999999999999999"}},
      {"1.5", {"1.5", "01.50", "15e-1"}},
      {"-0.05", {"-.05", "-5e-2"}},
      {"100.01", {"100.010", "1.0001e2"}},
      {"2000000000", {"2e9", "2000000000.0"}},
      {"18446744073709551617", {"1.8446744073709551617e19"}}};
  for (const auto& [expected, texts] : spellings) {
    for (const std::string& text : texts) EXPECT_EQ(canonical(text), expected) << text;
  }
}

TEST(Decimal, RefusesWhatIsNoNumber) {
  for (const char* text : {"", "-", ".", "e5", "1e", "1e+", "+-1", "1.2.3", "0x10", "nan", "1 "}) {
    EXPECT_FALSE(parse_decimal(text)) << text;
  }
}

TEST(IdTable, SortsByExactValueAcrossTables) {
  const Strings sorted = {"-18446744073709551617",
                          "-1000000000000000000",
                          "-10",
                          "-9.5",
                          "-9",
                          "-0.5",
                          "0",
                          "0.1",
                          "0.10000000000000000001",
                          "2",
                          "10",
                          "1048575",
                          "1048576",
                          "9007199254740992",
                          "9007199254740993",
                          "999999999999999999",
                          "1000000000000000000",
                          "18446744073709551616",
                          "18446744073709551617"};
  IdTable first;
  IdTable second;
  for (std::size_t at = 0; at < sorted.size(); at += 2) first.number(*parse_decimal(sorted[at]));
  for (std::size_t at = sorted.size(); at-- > 0;) second.number(*parse_decimal(sorted[at]));
  const Rows numbers = first.absorb(second);
  const IdTable::Sorted result = std::move(first).sorted();
  EXPECT_EQ(result.labels, sorted);
  for (std::size_t number = 0; number < sorted.size(); ++number) {
    EXPECT_EQ(result.rows[numbers[number]], sorted.size() - 1 - number);
  }
}

RC_GTEST_PROP(IdTable, NumbersNamesInBatchesAsOneByOne, (std::uint64_t seed)) {
  Random random(seed);
  std::vector<std::string> names(300);
  for (std::string& name : names)
    name.assign(1 + random.bits() % 20, static_cast<char>('a' + random.bits() % 9));
  IdTable batched;
  std::vector<std::uint32_t> numbers(names.size());
  for (std::size_t n = 0; n < names.size(); ++n) batched.number_later(names[n], {}, numbers[n]);
  batched.flush();
  std::map<std::string, std::size_t> expected;
  for (std::size_t n = 0; n < names.size(); ++n) {
    RC_ASSERT(numbers[n] == expected.emplace(names[n], expected.size()).first->second);
  }
}

RC_GTEST_PROP(IdTable, AgreesWithAnOrderedMap, (std::uint64_t seed)) {
  Random random(seed);
  IdTable table;
  std::map<std::int64_t, std::uint32_t> number_of_tenths;
  for (int draw = 0; draw < 500; ++draw) {
    const std::int64_t tenths = static_cast<std::int64_t>(random.bits()) >> (random.bits() % 64);
    const std::uint32_t number = table.number(*parse_decimal(std::to_string(tenths) + "e-1"));
    RC_ASSERT(number_of_tenths.emplace(tenths, number).first->second == number);
  }
  const IdTable::Sorted result = std::move(table).sorted();
  RC_ASSERT(result.labels.size() == number_of_tenths.size());
  std::uint32_t row = 0;
  for (const auto& id : number_of_tenths) {
    RC_ASSERT(result.rows[id.second] == row);
    RC_ASSERT(canonical(result.labels[row] + "e1") == std::to_string(id.first));
    ++row;
  }
}

TEST(MatchLabels, FindsAnyStringsInAnyOrder) {
  const IdMap map = match_labels({{{"1", "5", "9"}, {"oslo", "", "=1+1"}, {"3", "4"}}},
                                 {{{"0", "5", "9"}, {"=1+1", "oslo"}, {"3", "4"}}});
  EXPECT_EQ(map.ids[0], (Rows{kUnknownRow, 1, 2}));
  EXPECT_EQ(map.ids[1], (Rows{1, kUnknownRow, 0}));
  EXPECT_EQ(map.ids[2], (Rows{0, 1}));
  EXPECT_TRUE(is_known(map({1, 0, 1})));
  EXPECT_FALSE(is_known(map({1, 1, 1})));
}

Tensor tensor_of(const Shape& shape, Buffer<Entry> entries) {
  return {{{Strings(shape[0]), Strings(shape[1]), Strings(shape[2])}}, std::move(entries)};
}

/// Draws rows with the weight of u^skew. Small whole values make every sum exact.
Tensor random_tensor(const Shape& shape, std::size_t count, double skew, Random& random) {
  Buffer<Entry> entries(count);
  for (Entry& entry : entries) {
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      const double share = std::pow(random.uniform(), skew);
      entry.index[mode] = static_cast<std::uint32_t>(share * static_cast<double>(shape[mode]));
    }
    entry.value = static_cast<float>(random.bits() % 100);
  }
  return tensor_of(shape, std::move(entries));
}

bool merges_like_a_map(Tensor tensor, int threads) {
  std::map<Index, std::pair<double, double>> cells;
  for (const Entry& entry : tensor.entries) {
    cells[entry.index].first += entry.value;
    cells[entry.index].second += 1;
  }
  Buffer<Entry> expected;
  for (const auto& [index, sums] : cells) {
    expected.push_back({index, static_cast<float>(sums.first / sums.second)});
  }
  const std::size_t repeats = tensor.entries.size() - expected.size();
  sort_and_merge(tensor, threads);
  return tensor.entries == expected && tensor.merged == repeats;
}

RC_GTEST_PROP(SortAndMerge, AgreesWithAnOrderedMap, (std::uint64_t seed)) {
  Random random(seed);
  Shape shape;
  for (std::size_t& rows : shape) rows = 1 + (random.bits() % 5000 >> random.bits() % 14);
  RC_ASSERT(merges_like_a_map(random_tensor(shape, random.bits() % 1500, 1, random), 2));
}

TEST(SortAndMerge, SplitsLargeAndSkewedInputInPlace) {
  Random random(1);
  EXPECT_TRUE(merges_like_a_map(random_tensor({5, 1100, 7}, 600'000, 1, random), 3));
  EXPECT_TRUE(merges_like_a_map(random_tensor({2000, 9, 7}, 700'000, 60, random), 3));
}

TEST(SortAndMerge, SeesDisorderBetweenTheRangesOfItsScan) {
  constexpr std::uint32_t kRange = 1 << 16;
  Buffer<Entry> entries;
  for (std::uint32_t at = 0; at < 2 * kRange; ++at) entries.push_back({{0, at % kRange, 0}, 1});
  EXPECT_TRUE(merges_like_a_map(tensor_of({1, kRange, 1}, entries), 2));
}

TEST(SortAndMerge, KeepsCellsApartWhoseLinearIndexOverflows) {
  // With 2^22 rows in each mode, rows 0 and 2^20 of the first are 2^64 cells apart.
  constexpr std::size_t kRows = std::size_t{1} << 22;
  Buffer<Entry> entries;
  for (std::uint32_t row = 300; row-- > 0;) {
    entries.insert(entries.end(),
                   {{{1 << 20, 0, row}, 1}, {{0, 1 << 10, row}, 2}, {{0, 0, row}, 3}});
  }
  EXPECT_TRUE(merges_like_a_map(tensor_of({(1 << 20) + 1, kRows, kRows}, entries), 2));
}

TEST(SortAndMerge, RoundsAMeanAlikeInEveryOrder) {
  // The exact mean is just above a tie of two floats. Only small terms that are added first tip it.
  std::vector<float> values = {0x1p-53F, 0x1p-53F, 0x1p-24F, 1};
  do {
    Tensor tensor = tensor_of({1, 1, 1}, {});
    for (const float value : values) tensor.entries.push_back({{0, 0, 0}, value});
    sort_and_merge(tensor);
    ASSERT_EQ(tensor.entries.size(), 1);
    EXPECT_EQ(tensor.entries[0].value, 0x1.000002p-2F);
  } while (std::ranges::next_permutation(values).found);
}

}  // namespace
}  // namespace tenfill
