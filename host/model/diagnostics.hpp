#pragma once

#include "data/cells.hpp"
#include "model/expectations.hpp"
#include "model/guesses.hpp"
#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Of the entries of all ranks, from what was expected of each. The intervals and the guesses may
/// be absent.
Diagnostics diagnose(const Context& context, const Model& model, const TensorPart& part,
                     const Expectations& expected, std::span<const Guess> guesses);

}  // namespace tenfill
