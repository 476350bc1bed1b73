#include <algorithm>
#include <array>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_rows.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "cpu/simd_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

using Widest = hn::CappedTag<float, 16>;
using Aligned = hn::CappedTag<float, Geometry::kRowAlignment>;

/// Walks a row's entries a tile at a time, and keeps their slopes, predictions and weights. The
/// loops over a narrow row are mostly overhead, unless its `Stride` is a constant; else that is 0.
template <class Tag, std::size_t Stride = 0>
class Tiles {
 public:
  using Vec = hn::Vec<Tag>;
  static constexpr Tag kTag{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kTag);

  explicit Tiles(const RowEntries& row)
      : row_(row),
        stride_(row.geometry.stride()),
        values_(row.tile + kTileEntries * stride_),
        predictions_(values_ + kTileEntries),
        weights_(predictions_ + kTileEntries) {}

  HWY_NOINLINE Errors errors() {
    while (next</*KeepSlopes=*/false>()) {
    }
    return errors_;
  }

  HWY_NOINLINE Errors sums(float* sums) {
    const bool weighted = row_.weighting != Weighting::kEqual;
    std::fill_n(sums, 2 * row_size(), 0.0F);
    while (next()) {
      for (std::size_t at = 0; at < row_size(); at += kLanes) {
        Vec top = hn::Zero(kTag);
        Vec bottom = hn::Zero(kTag);
        for (std::size_t n = 0; n < count_; ++n) {
          const Vec slope =
              hn::Set(kTag, weighted ? weights_[n] : 1) * load(row_.tile + n * row_size() + at);
          top = hn::MulAdd(hn::Set(kTag, values_[n]), slope, top);
          bottom = hn::MulAdd(hn::Set(kTag, predictions_[n]), slope, bottom);
        }
        hn::StoreU(load(sums + at) + top, kTag, sums + at);
        hn::StoreU(load(sums + row_size() + at) + bottom, kTag, sums + row_size() + at);
      }
    }
    return errors_;
  }

  HWY_NOINLINE Errors equations(const Window& window, float* gram) {
    const std::size_t width = Stride != 0 ? Stride : window.width;
    const auto diagonal = [](std::size_t row) { return row / kLanes * kLanes; };
    float* slopes = row_.tile + window.first;
    float* descent = gram + width * width;
    std::fill_n(descent, 2 * width, 0.0F);
    for (bool first = true; next(); first = false) {
      add_descent(slopes, width, descent);
      for (std::size_t row = 0; row < width; row += kGramRows) {
        std::size_t at = diagonal(row);
        for (; at + kGramVectors * kLanes <= width; at += kGramVectors * kLanes) {
          add_gram_tile<kGramVectors>(slopes + row, slopes + at, first, gram + row * width + at,
                                      width);
        }
        if (at < width)
          add_gram_tile<1>(slopes + row, slopes + at, first, gram + row * width + at, width);
      }
    }
    descent[width] = static_cast<float>(errors_.weight);
    return errors_;
  }

 private:
  static constexpr std::size_t kGramRows = Geometry::kRowAlignment;
  static constexpr std::size_t kGramVectors =
      HWY_MAX_BYTES >= 64 ? 2 : 1;  ///< Half of the registers.
  using PerEntry = std::array<float, kTileEntries>;

  HWY_INLINE std::size_t row_size() const { return Stride != 0 ? Stride : stride_; }

  static HWY_INLINE Vec load(const float* from) { return hn::LoadU(kTag, from); }

  template <bool KeepSlopes = true>
  HWY_INLINE bool next() {
    done_ += count_;
    count_ = std::min(kTileEntries, row_.entries.size() - done_);
    if (count_ == 0) return false;
    gather<KeepSlopes>();
    weigh();
    return true;
  }

  /// With p and q the other two rows, the slope is p + q, 1 or p q, and the prediction is
  /// own . slope plus the terms of p and q alone. One vector holds the bias between the two kinds.
  template <bool KeepSlopes>
  HWY_INLINE void gather() {
    const std::size_t stride = row_size();
    const std::size_t mixed = Stride == kLanes ? 0 : row_.geometry.pairwise_rank / kLanes * kLanes;
    const Vec bias_lane = hn::Set(kTag, static_cast<float>(row_.geometry.pairwise_rank % kLanes));
    const auto is_pair = hn::Iota(kTag, 0) < bias_lane;
    const auto is_bias = hn::Iota(kTag, 0) == bias_lane;
    const float* point = row_.point;
    const float* own = point + row_.row * stride;
    const Neighbours* entries = &row_.entries[done_];
    float* slopes = row_.tile;
    std::array<Vec, kTileEntries> terms;
    for (std::size_t n = 0, count = count_; n < count; ++n, slopes += stride) {
      const float* p = point + entries[n].longer * stride;
      const float* q = point + entries[n].shorter * stride;
      const float* p_ahead = point + entries[n + kPrefetchDistance].longer * stride;
      const float* q_ahead = point + entries[n + kPrefetchDistance].shorter * stride;
      Vec prediction = hn::Zero(kTag);
      const auto add = [&](std::size_t at, Vec slope) HWY_ATTR {
        __builtin_prefetch(p_ahead + at);
        __builtin_prefetch(q_ahead + at);
        if constexpr (KeepSlopes) hn::StoreU(slope, kTag, slopes + at);
        prediction = hn::MulAdd(load(own + at), slope, prediction);
      };
      const Vec sum = load(p + mixed) + load(q + mixed);
      const Vec product = load(p + mixed) * load(q + mixed);
      prediction = hn::IfThenElse(is_pair, product, hn::IfThenElseZero(is_bias, sum));
      add(mixed, hn::IfThenElse(is_pair, sum, hn::IfThenElse(is_bias, hn::Set(kTag, 1), product)));
      for (std::size_t at = 0; at < mixed; at += kLanes) {
        prediction = hn::MulAdd(load(p + at), load(q + at), prediction);
        add(at, load(p + at) + load(q + at));
      }
      for (std::size_t at = mixed + kLanes; at < stride; at += kLanes) {
        add(at, load(p + at) * load(q + at));
      }
      values_[n] = entries[n].value;
      terms[n] = prediction;
    }
    // Adding up the lanes takes long, so it is left out of each entry's chain.
    for (std::size_t n = count_; n % 4 != 0; ++n) terms[n] = hn::Zero(kTag);
    for (std::size_t n = 0; n < count_; n += 4) {
      std::fill_n(&predictions_[n], 4, 0.0F);
      add_lane_sums(kTag, &terms[n], &predictions_[n]);
    }
  }

  HWY_INLINE void weigh() {
    if (row_.weighting == Weighting::kEqual && !row_.sums_errors) {
      errors_.weight += static_cast<double>(count_);
      return;
    }
    const Vec one = hn::Set(kTag, 1);
    std::array<Vec, 4> sums = {hn::Zero(kTag), hn::Zero(kTag), hn::Zero(kTag), hn::Zero(kTag)};
    for (std::size_t n = 0; n < count_; n += kLanes) {
      const auto present = hn::FirstN(kTag, count_ - n);
      const Vec prediction = load(&predictions_[n]);
      const Vec error = hn::IfThenElseZero(present, hn::Abs(load(&values_[n]) - prediction));
      Vec weight = one;
      if (row_.weighting == Weighting::kLevel)
        weight = hn::Set(kTag, 3) / (one + hn::ZeroIfNegative(prediction + prediction));
      if (row_.weighting == Weighting::kAbsolute) {
        weight = one / hn::Max(error, hn::Set(kTag, row_.smoothing));
      }
      weight = hn::IfThenElseZero(present, weight);
      hn::StoreU(weight, kTag, &weights_[n]);
      sums = {sums[0] + error * error, sums[1] + error, sums[2] + weight * error * error,
              sums[3] + weight};
    }
    errors_.weight += lane_sum(kTag, sums[3]);
    if (row_.sums_errors)
      errors_ += {lane_sum(kTag, sums[0]), lane_sum(kTag, sums[1]), lane_sum(kTag, sums[2])};
  }

  /// Also multiplies the slopes by the root of their weight, as the Gram matrix needs them.
  HWY_INLINE void add_descent(float* slopes, std::size_t width, float* descent) {
    const bool weighted = row_.weighting != Weighting::kEqual;
    PerEntry roots;
    PerEntry shares;
    for (std::size_t n = 0; n < count_; n += kLanes) {
      const Vec weight = weighted ? load(&weights_[n]) : hn::Set(kTag, 1);
      if (weighted) hn::StoreU(hn::Sqrt(weight), kTag, &roots[n]);
      hn::StoreU(weight * (load(&values_[n]) - load(&predictions_[n])), kTag, &shares[n]);
    }
    for (std::size_t at = 0; at < width; at += kLanes) {
      // Two sums take turns, since one would wait for itself.
      Vec sum = hn::Zero(kTag);
      Vec other = hn::Zero(kTag);
      float* slope = slopes + at;
#pragma GCC unroll 2
      for (std::size_t n = 0, count = count_, stride = row_size(); n < count;
           ++n, slope += stride) {
        const Vec more = hn::MulAdd(hn::Set(kTag, shares[n]), load(slope), other);
        other = sum;
        sum = more;
        if (weighted) hn::StoreU(hn::Set(kTag, roots[n]) * load(slope), kTag, slope);
      }
      hn::StoreU(load(descent + at) + sum + other, kTag, descent + at);
    }
  }

  template <std::size_t Vectors>
  HWY_INLINE void add_gram_tile(const float* down, const float* across, bool overwrite, float* gram,
                                std::size_t width) const {
    std::array<Vec, kGramRows * Vectors> sums;
#pragma GCC unroll 16
    for (Vec& sum : sums) sum = hn::Zero(kTag);
    for (std::size_t at = 0, end = count_ * row_size(); at < end; at += row_size()) {
#pragma GCC unroll 16
      for (std::size_t n = 0; n < sums.size(); ++n) {
        sums[n] = hn::MulAdd(hn::Set(kTag, down[at + n / Vectors]),
                             load(across + at + n % Vectors * kLanes), sums[n]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t n = 0; n < sums.size(); ++n) {
      float* to = gram + n / Vectors * width + n % Vectors * kLanes;
      hn::StoreU(overwrite ? sums[n] : sums[n] + load(to), kTag, to);
    }
  }

  const RowEntries& row_;
  std::size_t stride_;
  std::size_t done_ = 0, count_ = 0;  ///< The entries before this tile, and in it.
  float *values_, *predictions_, *weights_;
  Errors errors_;
};

/// Calls `work` with the widest vectors that a row is a multiple of.
template <class Work>
Errors with_tiles(const RowEntries& row, const Work& work) {
  const std::size_t stride = row.geometry.stride();
  if (stride == 8) return work(Tiles<Aligned, 8>(row));
  if (stride == 16) return work(Tiles<Widest, 16>(row));
  if (stride % Tiles<Widest>::kLanes == 0) return work(Tiles<Widest>(row));
  return work(Tiles<Aligned>(row));
}

Errors row_errors(const RowEntries& row) {
  return with_tiles(row, [](auto&& tiles) { return tiles.errors(); });
}

Errors row_sums(const RowEntries& row, float* sums) {
  return with_tiles(row, [&](auto&& tiles) { return tiles.sums(sums); });
}

Errors row_equations(const RowEntries& row, const Window& window, float* equations) {
  return with_tiles(row, [&](auto&& tiles) { return tiles.equations(window, equations); });
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(row_errors);
HWY_EXPORT(row_sums);
HWY_EXPORT(row_equations);

Errors row_errors(const RowEntries& row) { return HWY_DYNAMIC_DISPATCH(row_errors)(row); }

Errors row_sums(const RowEntries& row, float* sums) {
  return HWY_DYNAMIC_DISPATCH(row_sums)(row, sums);
}

Errors row_equations(const RowEntries& row, const Window& window, float* equations) {
  return HWY_DYNAMIC_DISPATCH(row_equations)(row, window, equations);
}

}  // namespace tenfill::cpu
#endif
