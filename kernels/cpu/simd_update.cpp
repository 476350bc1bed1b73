#include <array>

#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_update.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>
// After highway.h, which it builds on.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Geometry::kRowAlignment>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

void extrapolate(const float* current, const float* previous, float* point, std::size_t size,
                 const Update& update, float lowest) {
  const auto momentum = hn::Set(kTag, update.momentum);
  const auto zero = hn::Zero(kTag);
  for (std::size_t at = 0; at < size; at += kLanes) {
    const auto x = hn::Load(kTag, current + at);
    const auto before = hn::Load(kTag, previous + at);
    const auto push = momentum * (x - before);
    auto ahead = x;
    switch (update.extrapolation) {
      case Extrapolation::kGeometric: {
        const auto total = x + before;
        ahead = hn::IfThenElseZero(total > zero, x * ((total + push) / (total - push)));
        break;
      }
      case Extrapolation::kClipped:
        ahead = hn::Max(x + push, x * hn::Set(kTag, 0.5F));
        break;
      case Extrapolation::kProjected:
        ahead = hn::Max(x + push, hn::Set(kTag, lowest));
        break;
      case Extrapolation::kVelocity:
        ahead = x + hn::Max(zero, push);
        break;
    }
    hn::Store(ahead, kTag, point + at);
  }
}

HWY_INLINE hn::Vec<Tag> take_root(hn::Vec<Tag> ratio, unsigned root) {
  if (root == 1) return ratio;
  if (root == 2) return hn::Sqrt(ratio);
  return hn::IfThenElseZero(ratio > hn::Zero(kTag),
                            hn::Exp(kTag, hn::Log(kTag, ratio) * hn::Set(kTag, 1.0F / 3)));
}

/// `Root` is 0 for a gradient step.
template <unsigned Root>
double apply_with(const Geometry& geometry, std::span<const std::uint32_t> counts,
                  const float* point, const float* sums, float* next, const Update update) {
  const std::size_t stride = geometry.stride();
  const auto zero = hn::Zero(kTag);
  const auto one = hn::Set(kTag, 1);
  const auto rank = hn::Set(kTag, static_cast<float>(geometry.pairwise_rank));
  const auto columns = hn::Set(kTag, static_cast<float>(geometry.columns()));
  const auto unused = geometry.bias ? columns : rank;
  const auto first_columns = hn::Iota(kTag, 0);
  double error = 0;
  for (const std::uint32_t count : counts) {
    const auto penalty = hn::Set(kTag, update.lambda * static_cast<float>(count));
    const auto floor = hn::Set(kTag, count > 0 ? update.floor : 0);
    auto column = first_columns;
    auto row_error = zero;
    for (std::size_t at = 0; at < stride; at += kLanes) {
      const auto x = hn::Load(kTag, point + at);
      const auto top = hn::Load(kTag, sums + at);
      const auto bottom = hn::Load(kTag, sums + stride + at);
      const auto weight = hn::IfThenElse(column < rank, hn::Set(kTag, 0.5F), one);
      row_error = hn::MulAdd(weight * x, bottom - top - top, row_error);

      const auto penalised = hn::MulAdd(penalty, x, bottom);
      auto moved = x;
      if (count > 0 && Root == 0) {
        moved += hn::Set(kTag, update.rate / static_cast<float>(count)) * (top - penalised);
      } else if (count > 0) {
        moved *= take_root(hn::IfThenElse(penalised > zero, top / penalised, one), Root);
      }
      const auto live = hn::AndNot(column == unused, column < columns);
      hn::Store(hn::IfThenElseZero(live, hn::Max(floor, moved)), kTag, next + at);
      column += hn::Set(kTag, kLanes);
    }
    error += hn::GetLane(hn::SumOfLanes(kTag, row_error));
    point += stride;
    next += stride;
    sums += 2 * stride;
  }
  return error;
}

double apply(const Geometry& geometry, std::span<const std::uint32_t> counts, const float* point,
             const float* sums, float* next, const Update& update) {
  constexpr std::array kByRoot = {apply_with<0>, apply_with<1>, apply_with<2>, apply_with<3>};
  return kByRoot.at(update.rate > 0 ? 0 : update.root)(geometry, counts, point, sums, next, update);
}

void add(const float* from, float* to, std::size_t size) {
  for (std::size_t at = 0; at < size; at += kLanes) {
    hn::Store(hn::Load(kTag, from + at) + hn::Load(kTag, to + at), kTag, to + at);
  }
}

void sum_rows(const float* matrix, std::size_t width, std::span<const std::uint32_t> rows,
              float* sum) {
  constexpr std::size_t kAhead = 8;
  std::fill_n(sum, width, 0.0F);
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const float* ahead = matrix + rows[std::min(n + kAhead, rows.size() - 1)] * width;
    for (std::size_t at = 0; at < width; at += 16) __builtin_prefetch(ahead + at);
    add(matrix + rows[n] * width, sum, width);
  }
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(extrapolate);
HWY_EXPORT(apply);
HWY_EXPORT(add);
HWY_EXPORT(sum_rows);

void extrapolate(const float* current, const float* previous, float* point, std::size_t size,
                 const Update& update, float lowest) {
  HWY_DYNAMIC_DISPATCH(extrapolate)(current, previous, point, size, update, lowest);
}

double apply(const Geometry& geometry, std::span<const std::uint32_t> counts, const float* point,
             const float* sums, float* next, const Update& update) {
  return HWY_DYNAMIC_DISPATCH(apply)(geometry, counts, point, sums, next, update);
}

void add(const float* from, float* to, std::size_t size) {
  HWY_DYNAMIC_DISPATCH(add)(from, to, size);
}

void sum_rows(const float* matrix, std::size_t width, std::span<const std::uint32_t> rows,
              float* sum) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(matrix, width, rows, sum);
}

}  // namespace tenfill::cpu
#endif
