#include "data/split.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "data/random.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

enum Part : std::uint8_t { kTrain, kValid, kTest, kParts };

class PartChooser {
 public:
  PartChooser(const Labels& labels, const SplitRule& rule)
      : rule_(rule),
        held_out_below_(static_cast<std::uint64_t>((rule.valid_share + rule.test_share) * kRange)),
        test_below_(static_cast<std::uint64_t>(rule.test_share * kRange)),
        rotation_(static_cast<std::uint64_t>(rule.rotation * kRange)) {
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      const std::uint64_t mode_seed = hash(hash(rule.seed, "split"), mode);
      for (const auto& label : labels[mode]) hashes_[mode].push_back(hash(mode_seed, label));
    }
    if (rule.holdout == Holdout::kPairs) std::ranges::fill(hashes_[2], 0);
  }

  std::size_t operator()(const Entry& entry) const {
    const auto& [i, j, k] = entry.index;
    const auto& eligible = rule_.eligible;
    if (!eligible[0].empty() && !eligible[0][i] && !eligible[1][j] && !eligible[2][k])
      return kTrain;
    const std::uint64_t pair = hashes_[0][i] + hashes_[1][j];
    // Each pair's runs start at an offset of its own, so that no slice is always a run's edge.
    const std::uint64_t piece = rule_.holdout == Holdout::kRuns
                                    ? hash(pair, (k + pair % rule_.run_length) / rule_.run_length)
                                    : mix(pair + hashes_[2][k]);
    const std::uint64_t draw = (piece - (rotation_ << 32)) >> 32;
    return static_cast<std::size_t>(draw < held_out_below_) +
           static_cast<std::size_t>(draw < test_below_);
  }

 private:
  static constexpr double kRange = 0x1p32;
  const SplitRule& rule_;
  std::uint64_t held_out_below_, test_below_, rotation_;
  std::array<std::vector<std::uint64_t>, kAxes> hashes_;
};

}  // namespace

Split split_entries(Tensor& tensor, const SplitRule& rule, int threads, Team& team) {
  const std::span<Entry> entries = tensor.entries;
  if (rule.valid_share + rule.test_share == 0) return {.train = entries};
  const PartChooser part_of(tensor.labels, rule);
  const std::size_t ranges = thread_count(threads);
  const auto range = [&](std::size_t n) {
    const std::size_t begin = entries.size() * n / ranges;
    return entries.subspan(begin, entries.size() * (n + 1) / ranges - begin);
  };

  // before[n] counts each part's entries in the ranges before n.
  std::vector<std::array<std::size_t, kParts>> before(ranges + 1);
  parallel_for(ranges, threads, [&](std::size_t n) {
    std::size_t valid = 0;
    std::size_t test = 0;
    for (const Entry& entry : range(n)) {
      const std::size_t part = part_of(entry);
      valid += part % kTest;
      test += part / kTest;
    }
    before[n + 1] = {range(n).size() - valid - test, valid, test};
  });
  for (std::size_t n = 0; n < ranges; ++n) {
    for (std::size_t part = 0; part < kParts; ++part) before[n + 1][part] += before[n][part];
  }
  const std::array<std::size_t, kParts> sizes = before.back();
  if (!on_any_rank(team, sizes[kTrain] > 0)) return {.train = entries};

  // Only the held-out entries need room elsewhere: the others close up within their range.
  Buffer<Entry> held_out(sizes[kValid] + sizes[kTest]);
  parallel_for(ranges, threads, [&](std::size_t n) {
    std::array<Entry*, kParts> cursors = {range(n).data(), held_out.data() + before[n][kValid],
                                          held_out.data() + sizes[kValid] + before[n][kTest]};
    for (const Entry& entry : range(n)) *cursors[part_of(entry)]++ = entry;
  });
  for (std::size_t n = 1; n < ranges && !entries.empty(); ++n) {
    std::memmove(entries.data() + before[n][kTrain], range(n).data(),
                 (before[n + 1][kTrain] - before[n][kTrain]) * sizeof(Entry));
  }
  std::ranges::copy(held_out, entries.data() + sizes[kTrain]);
  return {entries.first(sizes[kTrain]), entries.subspan(sizes[kTrain], sizes[kValid]),
          entries.last(sizes[kTest])};
}

}  // namespace tenfill
