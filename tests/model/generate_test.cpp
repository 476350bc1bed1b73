#include "tenfill/generate.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tenfill/error.hpp"

namespace tenfill {
namespace {

std::vector<double> row_counts(const Tensor& tensor, std::size_t mode) {
  std::vector<double> counts(tensor.labels[mode].size());
  for (const Entry& entry : tensor.entries) ++counts.at(cell_of(entry, tensor)[mode]);
  return counts;
}

/// The first promise of Tensor or of `options` that the generated tensor breaks; empty for none.
std::string fault_in(const GenerateOptions& options) {
  const Tensor tensor = generate(options);
  if (tensor.entries.size() != options.entries) return "the number of entries";
  for (std::size_t n = 0; n < tensor.entries.size(); ++n) {
    const Entry& entry = tensor.entries[n];
    if (n > 0 && tensor.entries[n - 1].index >= entry.index) return "a cell out of order";
    if (!std::isfinite(entry.value) || entry.value <= 0) return "a value";
  }
  for (std::size_t mode = 0; mode < options.shape.size(); ++mode) {
    if (std::ranges::min(row_counts(tensor, mode)) == 0) return "a label without entries";
    std::size_t previous = 0;
    for (const std::string& label : tensor.labels[mode]) {
      const std::size_t id = std::stoul(label);
      if (id <= previous || id > options.shape[mode]) return "a label out of order or range";
      previous = id;
    }
  }
  return "";
}

TEST(Generate, GivesAValidTensorForAnyRequest) {
  EXPECT_TRUE(rc::check([] {
    const auto size = rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 20));
    std::vector<std::size_t> shape(
        *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, kMaxModes + 1)));
    std::size_t cells = 1;
    for (std::size_t& ids : shape) cells *= ids = shape.size() > kAxes ? 1 + *size % 3 : *size;
    const std::size_t few = *rc::gen::inRange<std::size_t>(0, cells);
    const std::string fault = fault_in({.shape = shape,
                                        .entries = *rc::gen::element(few + 1, cells - few),
                                        .rank = *size,
                                        .noise = *rc::gen::element(0.0, 0.1, 10.0),
                                        .skew = *rc::gen::element(0.0, 0.8, 1.0, 3.0, 10.0),
                                        .seed = *rc::gen::arbitrary<std::uint64_t>()});
    RC_ASSERT(fault == std::string());
  }));
}

TEST(Generate, EndsAtExtremeDensities) {
  for (const double skew : {0.0, 0.8, 10.0}) {
    EXPECT_EQ(fault_in({.shape = {20'000, 20'000, 20'000}, .entries = 8000, .skew = skew}), "");
    EXPECT_EQ(fault_in({.shape = {30, 30, 30}, .entries = 27'000, .skew = skew}), "");
    EXPECT_EQ(fault_in({.shape = {1, 1, 20'000}, .entries = 19'999, .skew = skew}), "");
  }
}

TEST(Generate, DependsOnTheSeedAndNotOnThreads) {
  GenerateOptions options{.shape = {300, 200, 20}, .entries = 50'000, .skew = 0.8, .threads = 1};
  const Tensor first = generate(options);
  options.threads = 3;
  EXPECT_TRUE(generate(options).entries == first.entries);
  options.seed = 1;
  EXPECT_FALSE(generate(options).entries == first.entries);
}

TEST(Generate, CountsFollowTheSkewButNotTheIds) {
  constexpr std::size_t kRows = 20;
  constexpr std::size_t kEntries = 50'000;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    std::vector<std::size_t> shape = {20'000, 20'000, 20'000};
    shape[mode] = kRows;
    auto counts = row_counts(generate({.shape = shape, .entries = kEntries, .skew = 0.5}), mode);
    ASSERT_EQ(counts.size(), kRows);
    EXPECT_FALSE(std::is_sorted(counts.rbegin(), counts.rbegin() + kRows / 2) ||
                 std::is_sorted(counts.rbegin() + kRows / 2, counts.rend()));
    std::ranges::sort(counts, std::greater());
    double total_weight = 0;
    for (std::size_t r = 1; r <= kRows; ++r) total_weight += 1 / std::sqrt(r);
    for (std::size_t r = 1; r <= kRows; ++r) {
      const double expected = kEntries / std::sqrt(r) / total_weight;
      EXPECT_NEAR(counts[r - 1], expected, 4 * std::sqrt(expected)) << "mode " << mode;
    }
  }
}

TEST(Generate, PlantsPairwiseInteractionsOnly) {
  const Tensor tensor = generate({.shape = {2, 2, 2}, .entries = 8, .noise = 0});
  const auto y = [&](std::size_t cell) { return double{tensor.entries[cell].value}; };
  const double first_slice = y(0) - y(1) - y(2) + y(3);
  EXPECT_GT(std::abs(first_slice), 1e-3);
  EXPECT_NEAR(first_slice, y(4) - y(5) - y(6) + y(7), 1e-5);
}

TEST(Generate, ValuesAreRightSkewedWithTheGivenRelativeNoise) {
  GenerateOptions options{.shape = {100, 200, 20}, .entries = 40'000, .noise = 0};
  const Tensor clean = generate(options);
  options.noise = 0.3;
  const Tensor noisy = generate(options);
  const auto count = static_cast<double>(options.entries);
  double mean_value = 0;
  double mean_deviation = 0;
  double variance = 0;
  for (std::size_t n = 0; n < options.entries; ++n) {
    const double deviation = noisy.entries[n].value / clean.entries[n].value - 1;
    mean_value += clean.entries[n].value / count;
    mean_deviation += deviation / count;
    variance += deviation * deviation / count;
  }
  EXPECT_NEAR(mean_deviation, 0, 0.006);
  EXPECT_NEAR(std::sqrt(variance), 0.3, 0.006);
  EXPECT_GT(std::count_if(clean.entries.begin(), clean.entries.end(),
                          [&](const Entry& entry) { return entry.value < mean_value; }),
            0.6 * count);
}

TEST(Generate, RefusesImpossibleRequests) {
  constexpr std::size_t kBillion = 1'000'000'000;
  const std::vector<std::pair<GenerateOptions, std::string>> cases = {
      {{.shape = {2, 3, 4}, .entries = 25}, "25 entries do not fit in the 24 cells"},
      {{.shape = {2, 0, 4}, .entries = 1}, "size of a mode"},
      {{.shape = {5 * kBillion, 1, 1}, .entries = 1}, "size of a mode"},
      {{.shape = {kBillion, kBillion, kBillion}, .entries = kBillion * kBillion}, "bytes"},
      {{.entries = 0}, "at least 1"},
      {{.rank = 0}, "rank"},
      {{.rank = 1001}, "rank"},
      {{.noise = -1}, "noise"},
      {{.noise = std::numeric_limits<double>::quiet_NaN()}, "noise"},
      {{.skew = 11}, "skew"}};
  for (const auto& [options, cause] : cases) {
    try {
      generate(options);
      ADD_FAILURE() << "accepted: " << cause;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace tenfill
