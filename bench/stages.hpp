#pragma once

#include <span>

namespace tenfill::bench {

/// Prints the seconds of each stage of a default run, on the CPU and on the GPU. The arguments are
/// `TRAIN [VALID]`, which are read as one table. Throws if the two score differently.
void print_stages(std::span<char*> arguments);

}  // namespace tenfill::bench
