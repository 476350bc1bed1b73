#include "model/draw_cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "data/random.hpp"
#include "runtime/parallel.hpp"

// The entries are dealt out to the rows i, those of each i to the rows j, and those of each (i, j)
// to the rows k, never more to a row than it has cells. So the cells come distinct and in order.

namespace tenfill {
namespace {

/// The rows of one mode in a random order of popularity, in which place p has weight (p + 1)^-skew.
class Popularity {
 public:
  Popularity(std::size_t rows, double skew, Random random)
      : rows_(rows), tails_(rows + 1), guide_(rows + 2) {
    for (std::size_t place = 0; place < rows; ++place) {  // Fisher-Yates, inside out.
      const std::size_t other = random.bits() % (place + 1);
      rows_[place] = rows_[other];
      rows_[other] = static_cast<std::uint32_t>(place);
    }
    // Summed from the light end, so that the lightest weights are not lost in rounding.
    for (std::size_t place = rows; place-- > 0;) {
      tails_[place] = tails_[place + 1] + std::pow(static_cast<double>(place + 1), -skew);
    }
    slices_per_weight_ = static_cast<double>(rows) / tails_[0];
    for (std::size_t place = 0; place < rows; ++place) ++guide_[slice_of(tails_[place])];
    std::inclusive_scan(guide_.rbegin(), guide_.rend(), guide_.rbegin());
  }

  std::size_t size() const { return rows_.size(); }
  std::uint32_t row_at(std::size_t place) const { return rows_[place]; }

  /// Draws one of the places from `first` on, by weight: the last whose tail reaches a target.
  std::size_t draw(std::size_t first, Random& random) const {
    const double target = (1 - random.uniform()) * tails_[first];
    const std::size_t slice = slice_of(target);
    const auto beyond =
        std::partition_point(tails_.begin() + guide_[slice + 1], tails_.begin() + guide_[slice],
                             [&](double tail) { return tail >= target; });
    return beyond - tails_.begin() - 1;
  }

 private:
  std::size_t slice_of(double weight) const {
    return static_cast<std::size_t>(weight * slices_per_weight_);
  }

  std::vector<std::uint32_t> rows_;
  std::vector<double> tails_;         ///< The weight of each place and all later ones.
  std::vector<std::uint32_t> guide_;  ///< How many tails lie in each slice of weight or above it.
  double slices_per_weight_ = 0;
};

struct Share {
  std::uint32_t row;
  std::size_t entries;
};

/// Deals entries to the rows of one mode, each of which has room for `capacity`.
class Dealer {
 public:
  Dealer(const Popularity& popularity, std::size_t capacity)
      : popularity_(popularity), capacity_(capacity), counts_(popularity.size()) {}

  /// The rows that get any of the entries, in rising order. Valid until the next call.
  const std::vector<Share>& deal(std::size_t entries, Random& random) {
    shares_.clear();
    if (entries / capacity_ == counts_.size()) {
      for (std::uint32_t row = 0; row < counts_.size(); ++row) shares_.push_back({row, capacity_});
      return shares_;
    }
    // A draw of a full row is repeated. The popular rows fill first and would then take nearly all
    // draws, so the full ones at the front are left out.
    places_.clear();
    for (std::size_t first_open = 0; entries > 0;) {
      const std::size_t place = popularity_.draw(first_open, random);
      if (counts_[place] == capacity_) continue;
      if (counts_[place]++ == 0) places_.push_back(place);
      --entries;
      while (counts_[first_open] == capacity_) ++first_open;
    }
    for (const std::size_t place : places_) {
      shares_.push_back({popularity_.row_at(place), std::exchange(counts_[place], 0)});
    }
    std::ranges::sort(shares_, [](Share a, Share b) { return a.row < b.row; });
    return shares_;
  }

 private:
  const Popularity& popularity_;
  std::size_t capacity_;
  std::vector<std::size_t> counts_;  ///< By place; all 0 between calls.
  std::vector<std::size_t> places_;
  std::vector<Share> shares_;
};

}  // namespace

Buffer<Entry> draw_cells(const Shape& shape, const GenerateOptions& options) {
  const std::uint64_t seed = hash(options.seed, "cells");
  const auto popularity = [&](std::size_t mode) {
    return Popularity(shape[mode], options.skew, Random(hash(hash(seed, "order"), mode)));
  };
  const std::array<Popularity, kAxes> modes = {popularity(0), popularity(1), popularity(2)};

  Random first_random(seed);
  const std::vector<Share> slices =
      Dealer(modes[0], shape[1] * shape[2]).deal(options.entries, first_random);
  std::vector<std::size_t> starts(slices.size());
  std::transform_exclusive_scan(slices.begin(), slices.end(), starts.begin(), std::size_t{0},
                                std::plus<>(), [](Share slice) { return slice.entries; });

  // Each i has its own generator, so the cut into tasks may follow the number of threads.
  Buffer<Entry> entries(options.entries);
  const std::size_t grain = divide_up(slices.size(), 8 * thread_count(options.threads));
  parallel_ranges(slices.size(), grain, options.threads, [&](std::size_t begin, std::size_t end) {
    Dealer second(modes[1], shape[2]);
    Dealer third(modes[2], 1);
    Entry* out = &entries[starts[begin]];
    for (std::size_t n = begin; n < end; ++n) {
      Random random(hash(seed, slices[n].row));
      for (const Share& fibre : second.deal(slices[n].entries, random)) {
        for (const Share& cell : third.deal(fibre.entries, random)) {
          *out++ = {{slices[n].row, fibre.row, cell.row}, 0};
        }
      }
    }
  });
  return entries;
}

}  // namespace tenfill
