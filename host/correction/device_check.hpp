#pragma once

#include "correction/layout.hpp"
#include "sheet_worker.hpp"

namespace tenfill {

/// Made-up series, in panels that lie side by side, with every kind of direction.
struct CheckedSheets {
  std::size_t panels = 4, rows = 3, days = 9, slots = 4;
  double density = 0.7;
  bool has_time = true;
  std::size_t solver_steps = 2;
  std::size_t hidden = 5;  ///< Of the gate.
};

/// The most by which a proposal, an input or an output of the gate differs between the device and
/// the CPU. The numbers are about 1. It is infinite if one is not finite. Throws DeviceError.
float difference_to_cpu(const std::shared_ptr<const CorrectionDevice>& device,
                        const CheckedSheets& sheets = {});

}  // namespace tenfill
