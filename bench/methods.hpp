#pragma once

#include <vector>

#include "harness.hpp"
#include "tenfill/settings.hpp"

namespace tenfill::bench {

/// Times an iteration with the three-way term, by `mu` and by `als`, on each path and device.
/// Throws if the devices disagree.
void print_methods(const Workload& workload, const std::vector<Device>& devices);

}  // namespace tenfill::bench
