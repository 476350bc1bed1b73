#pragma once

#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "tenfill/settings.hpp"
#include "tenfill/team.hpp"

namespace tenfill {

struct DeviceStatus {
  std::string name;  ///< As `--device` takes it: "cpu", "cuda:0", or "cuda" if none is found.
  std::string description;  ///< The hardware, if there is any.
  std::string problem;      ///< Why it cannot be used; empty if it can.
  std::string cublas;       ///< For CUDA, the file of cuBLAS, if one is found.
};

/// The CPU and each GPU, after running the self-check on each GPU.
std::vector<DeviceStatus> list_devices();

/// Starting CUDA takes about as long as reading a large file. If a fit of about that many entries
/// is likely to use a GPU, the thread that this returns starts it in the meantime. Call it before
/// reading, and keep the thread until the fit has ended. It changes no result and reports no error.
[[nodiscard]] std::jthread start_device(Device device, Path path, std::size_t entries,
                                        const Team& team = Team::alone());

}  // namespace tenfill
