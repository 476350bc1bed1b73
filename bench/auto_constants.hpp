#pragma once

#include "harness.hpp"

namespace tenfill::bench {

/// Measures what the choices of `--device auto` and `--path auto` rest on, and prints each figure
/// beside the one in the code. It must be the process's first use of CUDA.
void print_auto_constants(const Workload& workload);

}  // namespace tenfill::bench
