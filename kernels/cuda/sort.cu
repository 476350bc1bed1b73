#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system/system_error.h>

#include <cstddef>
#include <string>

#include "cuda/sort.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cuda {
namespace {

/// Thrust's scratch memory. Taken from here, a lack of it is a DeviceMemoryError like any other. It
/// is cleared, since the sort reads bytes that it has not written, and compute-sanitizer reports
/// it.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) const {
    Owner<char*, cudaFree> memory(static_cast<char*>(allocate_on_device(bytes)));
    stream.clear(memory.get(), bytes);
    return memory.release();
  }

  static void deallocate(char* memory, std::size_t /*bytes*/) { Destroyer<cudaFree>()(memory); }

  const Stream& stream;
};

template <class Work>
void run_thrust(const Stream& stream, const Work& work) {
  try {
    ScratchAllocator scratch = {stream};
    work(thrust::cuda::par(scratch).on(stream.get()));
  } catch (const thrust::system_error& error) {
    throw DeviceError(std::string("CUDA could not sort the entries: ") + error.what());
  }
}

}  // namespace

DeviceArray<std::uint32_t> sort_keys(DeviceArray<std::uint32_t>& keys, const Stream& stream) {
  DeviceArray<std::uint32_t> origins(keys.size());
  run_thrust(stream, [&](const auto& policy) {
    thrust::sequence(policy, origins.data(), origins.data() + origins.size());
    thrust::stable_sort_by_key(policy, keys.data(), keys.data() + keys.size(), origins.data());
  });
  return origins;
}

DeviceArray<std::uint32_t> find_starts(const DeviceArray<std::uint32_t>& sorted_keys,
                                       std::uint32_t last_key, const Stream& stream) {
  DeviceArray<std::uint32_t> starts(std::size_t{last_key} + 1);
  run_thrust(stream, [&](const auto& policy) {
    thrust::lower_bound(policy, sorted_keys.data(), sorted_keys.data() + sorted_keys.size(),
                        thrust::counting_iterator<std::uint32_t>(0),
                        thrust::counting_iterator<std::uint32_t>(last_key + 1), starts.data());
  });
  return starts;
}

}  // namespace tenfill::cuda
