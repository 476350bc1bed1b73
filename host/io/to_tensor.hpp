#pragma once

#include <functional>

#include "io/signs.hpp"
#include "runtime/context.hpp"
#include "tenfill/io.hpp"

namespace tenfill {

/// What each reader gives, whether of a table, an array or columns in memory: this rank's records
/// that have a value, in their own order.
struct Records {
  Tensor tensor;
  LowestValues lowest;
  std::vector<std::uint64_t> mark_counts;  ///< The matches of each of the options' marks.

  /// Throws, saying that the value at a place of `lowest` has a fault.
  std::function<void(std::uint64_t place, const std::string& cause)> refuse;
};

/// Judges the signs and the marks, and makes a Tensor of the records. In a team, it is dealt out
/// among the ranks.
Tensor to_tensor(const Context& context, Records records, const ReadOptions& options);

}  // namespace tenfill
