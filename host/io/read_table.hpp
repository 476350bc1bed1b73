#pragma once

#include "io/byte_source.hpp"
#include "io/to_tensor.hpp"

namespace tenfill {

/// Each rank parses a part of the table, and gets the labels of all of it. Without `needs_value`
/// the records are queries. Throws Fault.
Records read_table(const Context& context, ByteSource& source, bool needs_value,
                   const ReadOptions& options);

}  // namespace tenfill
