#pragma once

// Which bytes of device and shared memory nothing has written yet, as compute-sanitizer's initcheck
// tracks them. That takes the loads and stores of kernels, so it is on only in a program whose
// kernels report those through initcheck.cpp. In any other, these calls do nothing.

#include <cstddef>
#include <string_view>

namespace tenfill::simt {

void track_unwritten_bytes();

void mark_unwritten(const void* data, std::size_t bytes);
void mark_written(const void* data, std::size_t bytes);

/// Reports any unwritten byte in the range, and blames `reader`.
void require_written(const void* data, std::size_t bytes, std::string_view reader);

}  // namespace tenfill::simt
