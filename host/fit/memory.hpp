#pragma once

#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// Throws InputError, with the bytes needed, if the rank that was asked for cannot fit the memory.
void require_memory(const Context& context, const Tensor& tensor, const TrainOptions& options);

}  // namespace tenfill
