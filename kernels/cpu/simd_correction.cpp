// Plain loops over the cells of a batch, which the compiler turns into vectors of each width.

#include <cmath>

#include "cpu/correction.hpp"
#include "cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_correction.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenfill::cpu::HWY_NAMESPACE {
namespace {

constexpr proposing::AllCells kForCells;
constexpr std::size_t kSums = std::tuple_size_v<FadedSums::array>;

/// The factor of each sum over each distance. From the last one on, nothing is left.
constexpr auto kFading = [] {
  std::array<FadedSums, 512> factors{};
  for (std::size_t distance = 0; distance < factors.size(); ++distance) {
    for (std::size_t at = 0; at < kSums; ++at)
      factors[distance][at] = nearness(at % kPaces, static_cast<float>(distance));
  }
  return factors;
}();

/// 1 for the sums of that kind, and `otherwise` for the rest.
constexpr FadedSums only(Faded kind, float otherwise = 0) {
  FadedSums mask{};
  for (std::size_t at = 0; at < kSums; ++at) mask[at] = at / kPaces == kind ? 1 : otherwise;
  return mask;
}

HWY_INLINE void add_faded(const FadedSums& earlier, std::uint32_t distance, float value,
                          float residual, FadedSums& sums) {
  // A trace in every sum keeps a long run of zeros from making it subnormal, and slow.
  static constexpr FadedSums kCount = only(kFadedCount, 1e-20F);
  static constexpr FadedSums kResiduals = only(kFadedResiduals);
  static constexpr FadedSums kValues = only(kFadedValues);
  static constexpr FadedSums kSizes = only(kFadedSizes);
  const FadedSums& factors = kFading[std::min<std::size_t>(distance, kFading.size() - 1)];
  const float size = std::abs(residual);
#pragma omp simd
  for (std::size_t at = 0; at < kSums; ++at) {
    const float own =
        kCount[at] + kResiduals[at] * residual + kValues[at] * value + kSizes[at] * size;
    sums[at] = earlier[at] * factors[at] + own;
  }
}

void fade(const Stretch& stretch, FadedSums* back, FadedSums* ahead) {
  const auto [ticks, values, residuals] = stretch;
  if (ticks.empty()) return;
  const std::size_t last = ticks.size() - 1;
  add_faded({}, 0, values[0], residuals[0], back[0]);
  add_faded({}, 0, values[last], residuals[last], ahead[last]);
  // Each sum waits for the one before, so the two ways take turns.
  for (std::size_t n = 1, m = last - 1; n <= last; ++n, --m) {
    add_faded(back[n - 1], ticks[n] - ticks[n - 1], values[n], residuals[n], back[n]);
    add_faded(ahead[m + 1], ticks[m + 1] - ticks[m], values[m], residuals[m], ahead[m]);
  }
}

HWY_FLATTEN void propose_batch(const Sources& sources, float typical, const Evidence& evidence,
                               Lanes* proposals, Lanes* inputs) {
  propose(Sources(sources), typical, evidence, proposals, inputs);
}

/// `matrix` is row-major.
void multiply_lanes(const float* matrix, std::size_t rows, std::size_t columns, const Lanes* from,
                    Lanes* to) {
  cpu::multiply({rows, columns, kBatchCells, matrix, columns, 1, from->data(), kBatchCells,
                 to->data(), kBatchCells});
}

HWY_FLATTEN void weigh(const Gate& gate, const GateShape& shape, const Lanes* proposals,
                       const Lanes* inputs, Lanes* scratch, Weighed& weighed) {
  const std::size_t count = shape.proposals;
  Lanes* hidden = scratch;
  Lanes* weights = hidden + gate.hidden + 1;
  multiply_lanes(gate.first.data(), gate.hidden, shape.inputs, inputs, hidden);
  for (Lanes& unit : std::span(hidden, gate.hidden))
    kForCells([&](std::size_t n) { unit[n] = unit[n] > 0 ? unit[n] : 0; });
  hidden[gate.hidden].fill(1);
  multiply_lanes(gate.second.data(), count + 1, gate.hidden + 1, hidden, weights);
  combine(proposals, weights, count, weighed);
}

// With P the precision, the most likely missing cells make P x vanish in their rows. Any cell's
// mean, given all others, is x - P x. So `pull` is kept equal to P x throughout.
HWY_FLATTEN void condition(const Columns& columns, std::size_t steps, Lanes* scratch) {
  constexpr float kTiny = 1e-12F;
  const std::size_t rows = columns.rows;
  const Lanes* missing = columns.missing;
  Lanes* cells = columns.cells;
  Lanes* pull = scratch;
  Lanes* way = pull + rows;
  Lanes* moved = way + rows;
  const auto for_all = [&](const auto& work) {
    for (std::size_t row = 0; row < rows; ++row) kForCells([&](std::size_t n) { work(row, n); });
  };
  multiply_lanes(columns.precision, rows, rows, cells, pull);
  if (steps > 0) std::fill_n(way, rows, Lanes{});
  Lanes last;
  last.fill(1);
  for (std::size_t step = 0; step < steps; ++step) {
    Lanes left{};
    for_all([&](auto row, auto n) { left[n] += missing[row][n] * pull[row][n] * pull[row][n]; });
    Lanes share;
    kForCells([&](std::size_t n) { share[n] = left[n] / (last[n] + kTiny); });
    for_all([&](auto row, auto n) {
      way[row][n] = share[n] * way[row][n] - missing[row][n] * pull[row][n];
    });
    multiply_lanes(columns.precision, rows, rows, way, moved);
    Lanes length{};
    for_all([&](auto row, auto n) { length[n] += way[row][n] * moved[row][n]; });
    kForCells([&](std::size_t n) { length[n] = left[n] > kTiny ? left[n] / length[n] : 0; });
    for_all([&](auto row, auto n) {
      cells[row][n] += length[n] * way[row][n];
      pull[row][n] += length[n] * moved[row][n];
    });
    last = left;
  }
  for_all([&](auto row, auto n) { cells[row][n] -= pull[row][n]; });
}

}  // namespace
}  // namespace tenfill::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenfill::cpu {

HWY_EXPORT(fade);
HWY_EXPORT(propose_batch);
HWY_EXPORT(weigh);
HWY_EXPORT(condition);

void fade(const Stretch& stretch, FadedSums* back, FadedSums* ahead) {
  HWY_DYNAMIC_DISPATCH(fade)(stretch, back, ahead);
}

void propose_batch(const Sources& sources, float typical, const Evidence& evidence,
                   Lanes* proposals, Lanes* inputs) {
  HWY_DYNAMIC_DISPATCH(propose_batch)(sources, typical, evidence, proposals, inputs);
}

void weigh(const Gate& gate, const GateShape& shape, const Lanes* proposals, const Lanes* inputs,
           Lanes* scratch, Weighed& weighed) {
  HWY_DYNAMIC_DISPATCH(weigh)(gate, shape, proposals, inputs, scratch, weighed);
}

void condition(const Columns& columns, std::size_t steps, Lanes* scratch) {
  HWY_DYNAMIC_DISPATCH(condition)(columns, steps, scratch);
}

}  // namespace tenfill::cpu
#endif
