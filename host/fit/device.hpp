#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backend.hpp"
#include "fit/recipe.hpp"
#include "runtime/context.hpp"

namespace tenfill {

/// What `--device auto` takes to be typical, in weighing a fit on the CPU against starting a GPU.
/// bench_gpu prints a machine's own figures beside these.
struct TypicalFigures {
  double start_seconds = 0.6;  ///< For CUDA, cuBLAS and a self-check.
  double cores = 5;            ///< How many times faster the CPU takes a step than its Cost says.
  double alternating_steps = 100, other_steps = 600;  ///< Of a whole fit.
};
inline constexpr TypicalFigures kTypical;

struct Placement {
  Device device;       ///< Never kAuto.
  Path path;           ///< Never kAuto.
  std::string reason;  ///< Why the CPU was chosen, if the choice was open.
};

struct PlacedBackend {
  std::unique_ptr<Backend> backend;
  Placement placement;
};

/// Chooses the device and the path, and builds the back end. Only Device::Kind::kAuto falls back to
/// the CPU. Throws DeviceError for a GPU that cannot be used, and InputError if memory is too
/// small. The ranks of a team take the same kind of device, and throw alike.
PlacedBackend place_backend(const Context& context, const Problem& problem, const Recipe& recipe);

/// The same, or nothing if memory is too small.
std::optional<PlacedBackend> place_if_it_fits(const Context& context, const Problem& problem,
                                              const Recipe& recipe);

/// Null for the CPU. `entries` are those of a fit, for which CUDA may have been started anyway.
std::shared_ptr<const CorrectionDevice> correction_device(Device device, std::size_t entries = 0,
                                                          const Team& team = Team::alone());

/// The memory that the CPU's back end would take.
double bytes_on_cpu(const Problem& problem, const Recipe& recipe);

std::string device_name(const Device& device);

/// The bytes that this rank can still take, beside its entries.
double memory_beside(const Team& team, std::span<const Entry> entries);

}  // namespace tenfill
