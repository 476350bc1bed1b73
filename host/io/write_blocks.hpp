#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "io/output_file.hpp"

namespace tenfill {

inline constexpr std::size_t kBlockCells = std::size_t{1} << 15;

/// Writes `count` items in order, with only a few blocks in memory. Several threads each call
/// `format(begin, end, bytes)` to fill the empty `bytes` with a block, and pack it if `gzipped`.
void write_blocks(OutputFile& file, bool gzipped, std::size_t count, int threads,
                  const std::function<void(std::size_t, std::size_t, std::string&)>& format,
                  std::size_t cells_per_item = 1);

}  // namespace tenfill
