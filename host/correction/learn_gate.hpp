#pragma once

#include "correction/corrector.hpp"
#include "correction/examples.hpp"

namespace tenfill {

/// An example for each query. Its payload is the place of its true value in `entries`, and no
/// query may be among the corrector's values.
Examples examples_for(const Corrector& corrector, const Sources& sources,
                      const SeriesQueries& queries, std::span<const Entry> entries,
                      const Context& context);

struct LearntGate {
  Gate gate;
  /// Whether it beat the base on examples that it was not trained on. If not, all its weights are
  /// 0.
  bool helps;
};

struct GateSettings {
  Loss loss = Loss::kSquared;
  std::uint64_t seed = 0;
  std::size_t most_steps = 3000;  ///< Of a network, unless its examples need more for a few passes.
};

/// From the examples of all ranks.
LearntGate learn_gate(const Context& context, Examples examples, const GateSettings& settings);

}  // namespace tenfill
