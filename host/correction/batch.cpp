#include "correction/batch.hpp"

#include <cmath>

#include "correction/low_end.hpp"
#include "cpu/correction.hpp"

namespace tenfill {

Range range_around(float lowest, float mean, float highest, std::size_t count, float further) {
  constexpr std::size_t kFewest = 8;
  constexpr std::size_t kEnoughForASign = 100;
  const float low_level = low_level_of(lowest, mean);
  if (count < kFewest) return {.low_level = low_level};
  const float margin =
      (highest - lowest) * (0.25F + further + float{kFewest} / static_cast<float>(count));
  return {lowest - margin, highest + margin, low_level, count >= kEnoughForASign ? lowest : NAN};
}

Weighed weigh(const Gate& gate, Batch& batch) {
  if (batch.weighed != nullptr) return *batch.weighed;
  Weighed weighed;
  batch.scratch.resize(gate.hidden + batch.shape.proposals + 2);
  cpu::weigh(gate, batch.shape, batch.proposals.data(), batch.inputs.data(), batch.scratch.data(),
             weighed);
  return weighed;
}

float size_of(const Batch& batch, std::size_t cell) {
  float squares = 0;
  for (const Lanes& proposal : batch.proposals) squares += proposal[cell] * proposal[cell];
  return std::sqrt(squares / static_cast<float>(batch.proposals.size()));
}

}  // namespace tenfill
