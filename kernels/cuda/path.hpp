#pragma once

#include <memory>

#include "cuda/runtime.hpp"
#include "cuda/update.hpp"
#include "plan.hpp"
#include "problem.hpp"

namespace tenfill::cuda {

/// One way to the sums of an update and to the validation error, with scratch memory for each of
/// several lanes. The calls only queue work, and can be recorded into a graph.
class SumsPath {
 public:
  virtual ~SumsPath() = default;

  /// Writes each row's tops, followed by its bottoms. Padding columns get any finite value. Also
  /// writes `training_parts()` sums that add up to the training errors.
  virtual void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* step,
                          const float* point, float* sums, Errors* parts) const = 0;

  /// Writes `validation_parts()` sums that add up to the validation errors.
  virtual void score(std::size_t lane, const Stream& stream, const float* point,
                     Errors* parts) const = 0;

  /// A plain problem has none: its training error comes with the update.
  virtual std::size_t training_parts() const { return 0; }
  virtual std::size_t validation_parts() const = 0;
};

// For plain problems.
std::unique_ptr<SumsPath> make_table_path(const Problem& problem, std::size_t lanes,
                                          const Stream& stream);
Cost table_path_cost(const Problem& problem, std::size_t lanes);
std::unique_ptr<SumsPath> make_entry_path(const Problem& problem, std::size_t lanes,
                                          const Stream& stream);
Cost entry_path_cost(const Problem& problem, std::size_t lanes);

// Their counterparts for all others. The costs hold for alternating steps too.
std::unique_ptr<SumsPath> make_cube_path(const Problem& problem, std::size_t lanes,
                                         const Stream& stream);
Cost cube_path_cost(const Problem& problem, std::size_t lanes);
std::unique_ptr<SumsPath> make_row_path(const Problem& problem, std::size_t lanes,
                                        const Stream& stream);
Cost row_path_cost(const Problem& problem, std::size_t lanes);

}  // namespace tenfill::cuda
