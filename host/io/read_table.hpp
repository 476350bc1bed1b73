#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "io/byte_source.hpp"
#include "io/to_tensor.hpp"

namespace tenfill {

/// Each rank parses a part of the table, and gets the labels of all of it. `opened` is the first of
/// the files. Without `needs_value` the records are queries. Throws InputError.
Records read_table(const Context& context, std::span<const std::filesystem::path> files,
                   std::unique_ptr<ByteSource> opened, bool needs_value,
                   const ReadOptions& options);

}  // namespace tenfill
