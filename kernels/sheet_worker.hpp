#pragma once

// The seam between the correction and a device. The host lays sheets out and works out their bases.
// A device does all that follows from there, up to the gate's outputs.

#include <memory>
#include <span>
#include <vector>

#include "evidence.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// A normal distribution for the columns of one field. With z = (x - mean) / unit, row by row, the
/// inverse of the covariance matrix of z is `precision`, whose diagonal is 1.
struct Normal {
  std::vector<float> means, units, precision;
};

/// For each direction, one for each of its fields.
using Normals = std::vector<std::array<Normal, kFields>>;

/// What all sheets of a correction have in common. It has at least one direction.
struct SheetSetting {
  Sources sources;
  std::size_t ticks, period, panel_rows;
  std::span<const Unfolding> unfoldings;
  std::size_t solver_steps;
  const Normals& normals;
  float typical;     ///< The mean size of all residuals.
  const Gate* gate;  ///< Null if only proposals are wanted.
};

struct SheetInput {
  std::span<const SheetRow> rows;
  std::span<const std::uint32_t> ticks;
  std::span<const float> values, residuals;  ///< For each point, as the ticks are.
  std::span<const float> base;               ///< For each cell.
  std::span<const PanelBeside> beside;  ///< For each panel, those beside it, without a likeness.
};

struct SheetCell {
  std::uint32_t row, tick;
};

/// One queue of work on a device, for one thread at a time. All throw DeviceError.
class SheetWorker {
 public:
  /// A call takes at most so many cells, which it puts into batches in their order.
  static constexpr std::size_t kMostCells = 1 << 16;

  virtual ~SheetWorker() = default;

  virtual void load(const SheetInput& sheet) = 0;

  /// Writes each batch's proposals, followed by its inputs.
  virtual void propose(std::span<const SheetCell> cells, std::span<Lanes> rows) = 0;

  virtual void weigh(std::span<const SheetCell> cells, std::span<Weighed> batches) = 0;
};

class CorrectionDevice {
 public:
  virtual ~CorrectionDevice() = default;

  /// Whether it is to take on work for which the CPU would need so long. Throws DeviceError.
  virtual bool takes_on(double seconds) const = 0;

  /// Whether the CPU is to step in if it fails. For lack of memory it always does.
  virtual bool is_optional() const = 0;

  virtual std::unique_ptr<SheetWorker> make_worker(const SheetSetting& setting) const = 0;
};

}  // namespace tenfill
