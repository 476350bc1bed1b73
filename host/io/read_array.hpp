#pragma once

#include "io/array_collector.hpp"
#include "io/byte_source.hpp"

// Dense arrays of one to eight axes, with NaN for a missing cell. The array
// is streamed, so memory follows the observed cells. These throw Fault.

namespace tenfill {

// NumPy's, whose ids count from 0.
Records read_npy(ByteSource& source, const ReadOptions& options, Portion portion);
Records read_npz(const std::filesystem::path& path, const ReadOptions& options, Portion portion);

/// Whether the source begins like the Tensor Toolbox's text for a dense `tensor`.
bool is_dense_text(ByteSource& source);

/// Its ids count from 1.
Records read_dense_text(ByteSource& source, const ReadOptions& options, Portion portion);

}  // namespace tenfill
