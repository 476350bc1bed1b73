#pragma once

// Stands in for the toolkit's header of this name: `par.on(stream)` runs Thrust's serial algorithms
// in the stream's order. Each call is intercepted, so a policy may be kept and used again.

#include <thrust/system/cpp/execution_policy.h>

#include <functional>
#include <optional>
#include <type_traits>

#include "simt/hooks.hpp"

namespace tenfill::simt {

/// Belongs to no Thrust system, so an algorithm that is not listed below is either built from
/// those that are or does not compile.
struct OnStream : thrust::execution_policy<OnStream> {
  cudaStream_t stream;
  std::function<void()> use_scratch;  ///< Takes memory from the policy's allocator, if it has one.
};

template <class Allocator>
struct AllocatingPolicy {
  OnStream on(cudaStream_t stream) const {
    return {{}, stream, [&source = allocator] { source.deallocate(source.allocate(1), 1); }};
  }

  Allocator& allocator;
};

// NOLINTBEGIN(readability-convert-member-functions-to-static): callers write par.on() and par()
struct StreamPolicy {
  OnStream on(cudaStream_t stream) const { return {{}, stream}; }

  template <class Allocator>
  AllocatingPolicy<Allocator> operator()(Allocator& allocator) const {
    return {allocator};
  }
};
// NOLINTEND(readability-convert-member-functions-to-static)

template <class Algorithm>
auto run_on(const char* name, const OnStream& policy, const Algorithm& algorithm) {
  if (policy.use_scratch) policy.use_scratch();
  if constexpr (std::is_void_v<decltype(algorithm())>) {
    run_thrust(name, policy.stream, algorithm);
  } else {
    std::optional<decltype(algorithm())> result;
    run_thrust(name, policy.stream, [&] { result.emplace(algorithm()); });
    return *result;  // NOLINT(bugprone-unchecked-optional-access): run_thrust calls at once.
  }
}

// Thrust finds these by argument-dependent lookup, and they find Thrust's in the same way.
#define TENFILL_SIMT_ALGORITHM(name)                                                          \
  template <class... Args>                                                                    \
  auto name(OnStream& policy, Args... args) {                                                 \
    return run_on("thrust::" #name, policy, [&] { return name(thrust::cpp::par, args...); }); \
  }

TENFILL_SIMT_ALGORITHM(copy)
TENFILL_SIMT_ALGORITHM(copy_if)
TENFILL_SIMT_ALGORITHM(count_if)
TENFILL_SIMT_ALGORITHM(exclusive_scan)
TENFILL_SIMT_ALGORITHM(fill)
TENFILL_SIMT_ALGORITHM(for_each)
TENFILL_SIMT_ALGORITHM(for_each_n)
TENFILL_SIMT_ALGORITHM(gather)
TENFILL_SIMT_ALGORITHM(inclusive_scan)
TENFILL_SIMT_ALGORITHM(lower_bound)
TENFILL_SIMT_ALGORITHM(reduce)
TENFILL_SIMT_ALGORITHM(sequence)
TENFILL_SIMT_ALGORITHM(sort)
TENFILL_SIMT_ALGORITHM(sort_by_key)
TENFILL_SIMT_ALGORITHM(stable_sort)
TENFILL_SIMT_ALGORITHM(stable_sort_by_key)
TENFILL_SIMT_ALGORITHM(transform)
TENFILL_SIMT_ALGORITHM(upper_bound)

#undef TENFILL_SIMT_ALGORITHM

}  // namespace tenfill::simt

THRUST_NAMESPACE_BEGIN
namespace cuda {
inline constexpr tenfill::simt::StreamPolicy par;
inline constexpr tenfill::simt::StreamPolicy par_nosync;
}  // namespace cuda
THRUST_NAMESPACE_END
