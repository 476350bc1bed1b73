#include <algorithm>
#include <array>
#include <cmath>

#include "cpu/simd.hpp"
#include "tenfill/settings.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_entries.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Geometry::kRowAlignment>;
using Vec = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

/// A long row's sums go to memory after this many entries, which bounds their rounding error.
constexpr std::size_t kRun = 512;

/// Arithmetic on rows of `Fixed` vectors, which stay in registers, or of any length if `Fixed` is
/// 0. The bias is in the last vector.
template <std::size_t Fixed>
class Rows {
 public:
  Rows(const Geometry& geometry, const float* point)
      : is_bias_(hn::Iota(kTag, 0) ==
                 hn::Set(kTag, static_cast<float>(geometry.pairwise_rank % kLanes))),
        point_(point),
        stride_(geometry.stride()),
        vectors_(geometry.pairwise_rank / kLanes + 1) {}

  template <std::size_t Riders>
  HWY_NOINLINE void accumulate(const RowRange range, float* sums, Rider longer,
                               Rider shorter) const {
    const Rows self = *this;  // A local copy cannot alias the stores below.
    for (std::size_t n = 0; n + 1 < range.starts.size(); ++n) {
      const std::size_t row = range.first_row + n;
      const std::size_t end = range.starts[n + 1];
      std::size_t at = range.starts[n];
      bool first_run = !range.add;
      do {
        const std::size_t count = std::min(kRun, end - at);
        self.accumulate_run<Riders>(self.row(row), {range.entries + at, count},
                                    sums + row * 2 * self.stride_, first_run, longer, shorter);
        at += count;
        first_run = false;
      } while (at < end);
    }
  }

  HWY_NOINLINE Errors errors(const RowRange& range) const {
    Errors sum;
    for (std::size_t n = 0; n + 1 < range.starts.size(); ++n) {
      const float* own = row(range.first_row + n);
      for (std::size_t at = range.starts[n]; at < range.starts[n + 1]; ++at) {
        const Neighbours& entry = range.entries[at];
        prefetch(range.entries[at + kPrefetchDistance].longer);
        prefetch(range.entries[at + kPrefetchDistance].shorter);
        const double error =
            entry.value - hn::GetLane(predict(own, row(entry.longer), row(entry.shorter)));
        sum.squared += error * error;
        sum.absolute += std::abs(error);
      }
    }
    return sum;
  }

 private:
  static constexpr std::size_t kMostVectors = Fixed > 0 ? Fixed : kMaxRank / kLanes + 1;

  std::size_t vectors() const { return Fixed > 0 ? Fixed : vectors_; }
  const float* row(std::size_t number) const { return point_ + number * stride_; }

  HWY_INLINE void prefetch(std::size_t number) const {
    __builtin_prefetch(row(number));
    __builtin_prefetch(row(number) + (vectors() - 1) * kLanes);
  }

  /// Vector `v` of the prediction's slope in the row that is neither `p` nor `q`.
  HWY_INLINE Vec slope(const float* p, const float* q, std::size_t v) const {
    const Vec sum = hn::Load(kTag, p + v * kLanes) + hn::Load(kTag, q + v * kLanes);
    return v + 1 < vectors() ? sum : hn::IfThenElse(is_bias_, hn::Set(kTag, 1), sum);
  }

  /// own . slope + p . q + the biases of p and q, in every lane.
  HWY_INLINE Vec predict(const float* own, const float* p, const float* q) const {
    const std::size_t last = vectors() - 1;
    const Vec last_p = hn::Load(kTag, p + last * kLanes);
    const Vec last_q = hn::Load(kTag, q + last * kLanes);
    Vec others = hn::IfThenElse(is_bias_, last_p + last_q, last_p * last_q);
    Vec mine = hn::Load(kTag, own + last * kLanes) * slope(p, q, last);
    for (std::size_t v = 0; v < last; ++v) {
      others = hn::MulAdd(hn::Load(kTag, p + v * kLanes), hn::Load(kTag, q + v * kLanes), others);
      mine = hn::MulAdd(hn::Load(kTag, own + v * kLanes), slope(p, q, v), mine);
    }
    return hn::SumOfLanes(kTag, mine + others);
  }

  HWY_INLINE void ride(Rider rider, std::size_t number, const float* p, const float* q, Vec value,
                       Vec prediction) const {
    float* top = rider.sums + (number - rider.first_row) * 2 * stride_;
    float* bottom = top + stride_;
    for (std::size_t v = 0; v < vectors(); ++v) {
      const Vec s = slope(p, q, v);
      const std::size_t at = v * kLanes;
      hn::Store(hn::MulAdd(value, s, hn::Load(kTag, top + at)), kTag, top + at);
      hn::Store(hn::MulAdd(prediction, s, hn::Load(kTag, bottom + at)), kTag, bottom + at);
    }
  }

  template <std::size_t Riders>
  HWY_INLINE void accumulate_run(const float* own, std::span<const Neighbours> entries, float* sums,
                                 bool overwrite, Rider longer, Rider shorter) const {
    std::array<Vec, kMostVectors> top;
    std::array<Vec, kMostVectors> bottom;
    for (std::size_t v = 0; v < vectors(); ++v) top[v] = bottom[v] = hn::Zero(kTag);

    for (const Neighbours& entry : entries) {
      // The rows of a rider are in the cache.
      if constexpr (Riders < 2) prefetch((&entry)[kPrefetchDistance].longer);
      if constexpr (Riders < 1) prefetch((&entry)[kPrefetchDistance].shorter);
      const float* p = row(entry.longer);
      const float* q = row(entry.shorter);
      const Vec value = hn::Set(kTag, entry.value);
      const Vec prediction = predict(own, p, q);
      for (std::size_t v = 0; v < vectors(); ++v) {
        top[v] = hn::MulAdd(value, slope(p, q, v), top[v]);
        bottom[v] = hn::MulAdd(prediction, slope(p, q, v), bottom[v]);
      }
      if constexpr (Riders >= 1) ride(shorter, entry.shorter, own, p, value, prediction);
      if constexpr (Riders >= 2) ride(longer, entry.longer, own, q, value, prediction);
    }

    for (std::size_t v = 0; v < vectors(); ++v) {
      float* to = sums + v * kLanes;
      hn::Store(overwrite ? top[v] : top[v] + hn::Load(kTag, to), kTag, to);
      to += stride_;
      hn::Store(overwrite ? bottom[v] : bottom[v] + hn::Load(kTag, to), kTag, to);
    }
  }

  hn::Mask<Tag> is_bias_;
  const float* point_;
  std::size_t stride_;
  std::size_t vectors_;
};

/// Calls `work` with the Rows that suit the rank.
template <std::size_t Fixed = 5, class Work>
auto with_rows(const Geometry& geometry, const float* point, const Work& work) {
  if constexpr (Fixed > 0) {
    if (geometry.pairwise_rank / kLanes + 1 != Fixed)
      return with_rows<Fixed - 1>(geometry, point, work);
  }
  return work(Rows<Fixed>(geometry, point));
}

void accumulate_rows(const Geometry& geometry, const RowRange& range, const float* point,
                     float* sums, Rider longer, Rider shorter) {
  with_rows(geometry, point, [&](const auto& rows) {
    if (longer.sums != nullptr) {
      rows.template accumulate<2>(range, sums, longer, shorter);
    } else if (shorter.sums != nullptr) {
      rows.template accumulate<1>(range, sums, longer, shorter);
    } else {
      rows.template accumulate<0>(range, sums, longer, shorter);
    }
  });
}

Errors rows_error(const Geometry& geometry, const RowRange& range, const float* point) {
  return with_rows(geometry, point, [&](const auto& rows) { return rows.errors(range); });
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(accumulate_rows);
HWY_EXPORT(rows_error);

void accumulate_rows(const Geometry& geometry, const RowRange& range, const float* point,
                     float* sums, Rider longer, Rider shorter) {
  HWY_DYNAMIC_DISPATCH(accumulate_rows)(geometry, range, point, sums, longer, shorter);
}

Errors sum_errors(const Geometry& geometry, const RowRange& range, const float* point) {
  return HWY_DYNAMIC_DISPATCH(rows_error)(geometry, range, point);
}

}  // namespace tenfill::cpu
#endif
