#pragma once

#include "io/byte_source.hpp"
#include "io/to_tensor.hpp"

// Dense NumPy arrays of one to eight axes, with NaN for a missing cell. Ids count from 0. The array
// is streamed, so memory follows the observed cells. These throw Fault.

namespace tenfill {

/// Which of so many equal ranges of the cells to read.
struct Portion {
  std::size_t number = 0, of = 1;
};

Records read_npy(ByteSource& source, const ReadOptions& options, Portion portion);
Records read_npz(const std::filesystem::path& path, const ReadOptions& options, Portion portion);

}  // namespace tenfill
