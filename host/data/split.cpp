#include "data/split.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "data/cells.hpp"
#include "data/gap_pieces.hpp"
#include "data/merge_back.hpp"
#include "data/random.hpp"
#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

enum Part : std::uint8_t { kTrain, kValid, kTest, kParts };

using RowHashes = std::array<std::vector<std::uint64_t>, kAxes>;

/// For each row of each axis, the sum of the hashes of its ids.
RowHashes hash_rows(const Tensor& tensor, std::uint64_t seed) {
  const std::size_t modes = tensor.labels.size();
  std::vector<std::vector<std::uint64_t>> ids(modes);
  for (std::size_t mode = 0; mode < modes; ++mode) {
    for (const std::string& label : tensor.labels[mode])
      ids[mode].push_back(hash(hash(seed, mode), label));
  }
  if (modes <= kAxes) {
    ids.resize(kAxes, {0});
    return {std::move(ids[0]), std::move(ids[1]), std::move(ids[2])};
  }
  RowHashes rows = {{{}, std::move(ids[modes - 2]), std::move(ids[modes - 1])}};
  for (const Cell& prefix : tensor.prefixes) {
    std::uint64_t& sum = rows[0].emplace_back();
    for (std::size_t mode = 0; mode < prefix_modes(modes); ++mode) sum += ids[mode][prefix[mode]];
  }
  return rows;
}

class PartChooser {
 public:
  PartChooser(const Tensor& tensor, const SplitRule& rule)
      : rule_(rule),
        first_(tensor.entries.data()),
        last_axis_(last_axis(tensor.labels.size())),
        held_out_below_(static_cast<std::uint64_t>((rule.valid_share + rule.test_share) * kRange)),
        test_below_(static_cast<std::uint64_t>(rule.test_share * kRange)),
        rotation_(static_cast<std::uint64_t>(rule.rotation * kRange)),
        hashes_(hash_rows(tensor, hash(rule.seed, "split"))) {
    if (rule.holdout != Holdout::kCells) std::ranges::fill(hashes_[last_axis_], 0);
  }

  /// The entry must be at its place in the tensor.
  std::size_t operator()(const Entry& entry) const {
    if (!rule_.eligible.empty() && !rule_.eligible[&entry - first_]) return kTrain;
    const auto& [i, j, k] = entry.index;
    const std::uint64_t ids = hashes_[0][i] + hashes_[1][j] + hashes_[2][k];
    // Each series' runs start at an offset of its own, so that no slice is always a run's edge.
    const std::uint64_t piece =
        rule_.holdout == Holdout::kRuns
            ? hash(ids, (entry.index[last_axis_] + ids % rule_.run_length) / rule_.run_length)
            : mix(ids);
    const std::uint64_t draw = (piece - (rotation_ << 32)) >> 32;
    return static_cast<std::size_t>(draw < held_out_below_) +
           static_cast<std::size_t>(draw < test_below_);
  }

 private:
  static constexpr double kRange = 0x1p32;
  const SplitRule& rule_;
  const Entry* first_;
  std::size_t last_axis_;
  std::uint64_t held_out_below_, test_below_, rotation_;
  RowHashes hashes_;
};

/// The part of each entry. Where two pieces overlap, the test has the entries.
Buffer<std::uint8_t> parts_by_gaps(const Tensor& tensor, const SplitRule& rule, int threads) {
  Buffer<std::uint8_t> parts(tensor.entries.size(), kTrain);
  const auto mark = [&](Part part, double share) {
    const std::uint64_t seed =
        hash(hash(rule.seed, part), std::bit_cast<std::uint64_t>(rule.rotation));
    mark_gap_pieces(TensorPart(tensor), *rule.gaps, share, seed, part, parts, threads);
  };
  mark(kValid, rule.valid_share / (1 - rule.test_share));
  mark(kTest, rule.test_share);
  return parts;
}

Buffer<std::uint8_t> parts_by_time(const Context& context, const Tensor& tensor,
                                   const SplitRule& rule) {
  SplitRule for_validation = {rule.valid_share, 0, rule.seed};
  for_validation.gaps = rule.gaps;
  Buffer<std::uint8_t> parts(tensor.entries.size());
  if (rule.gaps != nullptr) {
    parts = parts_by_gaps(tensor, for_validation, context.threads);
  } else {
    const PartChooser part_of(tensor, for_validation);
    for (std::size_t n = 0; n < parts.size(); ++n)
      parts[n] = static_cast<std::uint8_t>(part_of(tensor.entries[n]));
  }
  const auto tick = [&](const Entry& entry) {
    return tick_of(*rule.timeline, cell_of(entry, tensor));
  };
  std::uint32_t last = 0;
  for (const Entry& entry : tensor.entries) last = std::max(last, tick(entry));
  last = greatest(context.team, last);
  for (std::size_t n = 0; n < parts.size(); ++n) {
    if (last - tick(tensor.entries[n]) < rule.run_length) parts[n] = kTest;
  }
  return parts;
}

/// `part_of(entry)` gives the part of an entry that is still at its place.
Split split_by(std::span<Entry> entries, const auto& part_of, int threads) {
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

  // Only the held-out entries need room elsewhere: the others close up within their range.
  Buffer<Entry> held_out(sizes[kValid] + sizes[kTest]);
  parallel_for(ranges, threads, [&](std::size_t n) {
    std::array<Entry*, kParts> cursors = {range(n).data(), held_out.data() + before[n][kValid],
                                          held_out.data() + sizes[kValid] + before[n][kTest]};
    for (const Entry& entry : range(n)) *cursors[part_of(entry)]++ = entry;
  });
  for (std::size_t n = 1; n < ranges; ++n) {
    shift_entries(range(n).first(before[n + 1][kTrain] - before[n][kTrain]),
                  entries.data() + before[n][kTrain], threads);
  }
  parallel_ranges(held_out.size(), 1 + held_out.size() / ranges, threads,
                  [&](std::size_t begin, std::size_t end) {
                    std::copy_n(&held_out[begin], end - begin, &entries[sizes[kTrain] + begin]);
                  });
  return {entries.first(sizes[kTrain]), entries.subspan(sizes[kTrain], sizes[kValid]),
          entries.last(sizes[kTest])};
}

}  // namespace

Split split_entries(const Context& context, Tensor& tensor, const SplitRule& rule) {
  const int threads = context.threads;
  const std::span<Entry> entries = tensor.entries;
  if (rule.valid_share + rule.test_share == 0) return {.train = entries};
  if (rule.holdout != Holdout::kGaps && rule.holdout != Holdout::kFuture)
    return split_by(entries, PartChooser(tensor, rule), threads);
  Buffer<std::uint8_t> parts = rule.holdout == Holdout::kGaps
                                   ? parts_by_gaps(tensor, rule, threads)
                                   : parts_by_time(context, tensor, rule);
  for (std::size_t n = 0; n < rule.eligible.size(); ++n) {
    if (!rule.eligible[n]) parts[n] = kTrain;
  }
  return split_by(
      entries, [&](const Entry& entry) -> std::size_t { return parts[&entry - entries.data()]; },
      threads);
}

void undo_split(const Split& split, int threads) {
  merge_back(split.train, split.valid, split.test, threads);
}

}  // namespace tenfill
