// Under -fsanitize=kernel-address, g++ calls these before each load and store, and leaves it to the
// program to define them. That is all that is used of that sanitizer.

#include "unwritten.hpp"

namespace {

const bool kTracking = (tenfill::simt::track_unwritten_bytes(), true);

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chose these names
extern "C" {

void __asan_loadN_noabort(const void* data, std::size_t bytes) {
  tenfill::simt::require_written(data, bytes, "a kernel");
}

void __asan_storeN_noabort(const void* data, std::size_t bytes) {
  tenfill::simt::mark_written(data, bytes);
}

#define TENFILL_SIMT_ACCESSES(bytes)                                                     \
  void __asan_load##bytes##_noabort(const void* at) { __asan_loadN_noabort(at, bytes); } \
  void __asan_store##bytes##_noabort(const void* at) { __asan_storeN_noabort(at, bytes); }

TENFILL_SIMT_ACCESSES(1)
TENFILL_SIMT_ACCESSES(2)
TENFILL_SIMT_ACCESSES(4)
TENFILL_SIMT_ACCESSES(8)
TENFILL_SIMT_ACCESSES(16)

void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char* /*file*/) {}
void __asan_after_dynamic_init() {}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
