// Device and pinned memory, and copies.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <map>
#include <new>
#include <vector>

#include "red_zone.hpp"
#include "runtime/context.hpp"
#include "unwritten.hpp"

namespace tenfill::simt {
namespace {

constexpr std::align_val_t kAlignment{256};
constexpr int kPinned = -1;

struct Allocation {
  std::byte* data;
  std::size_t bytes;
  int device;  ///< Or kPinned.
};

std::map<const void*, Allocation>& allocations() {
  return lasting<std::map<const void*, Allocation>>();
}

int open_accesses = 0;

/// The bytes from `address` to the end of the allocation; 0 if it lies beyond.
std::size_t room(const Allocation& allocation, const void* address) {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(allocation.data);
  return offset < allocation.bytes ? allocation.bytes - offset : 0;
}

const Allocation* find(const void* address) {
  const auto after = allocations().upper_bound(address);
  if (after == allocations().begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return room(allocation, address) > 0 ? &allocation : nullptr;
}

void require_room(const Allocation& allocation, const void* data, std::size_t bytes,
                  std::string_view what) {
  if (bytes <= room(allocation, data)) return;
  fault(fmt::format("{} needs {} bytes, but its buffer ends after {}", what, bytes,
                    room(allocation, data)));
}

/// Checks the host side of a copy, and says whether it is pinned.
bool check_host_range(const void* data, std::size_t bytes, std::string_view what) {
  const Allocation* allocation = find(data);
  if (allocation == nullptr) return false;
  if (allocation->device != kPinned) fault(fmt::format("{} is not in host memory", what));
  require_room(*allocation, data, bytes, what);
  return true;
}

std::size_t allocated_bytes(int device) {
  std::size_t total = 0;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation.device == device) total += allocation.bytes;
  }
  return total;
}

std::size_t free_bytes() {
  const std::size_t total = context().machine.memory_bytes;
  return total - std::min(total, allocated_bytes(current_device()));
}

cudaError_t allocate(void** result, std::size_t bytes, int device) {
  if (interrupt_captures()) return cudaErrorStreamCaptureUnsupported;
  *result = nullptr;
  if (bytes == 0) return cudaSuccess;
  if (bytes > (device == kPinned ? PTRDIFF_MAX : free_bytes()) || !grant_allocation())
    return cudaErrorMemoryAllocation;
  void* block = operator new(bytes + 2 * kRedZoneBytes, kAlignment, std::nothrow);
  if (block == nullptr) return cudaErrorMemoryAllocation;

  std::byte* data = static_cast<std::byte*>(block) + kRedZoneBytes;
  prepare_guarded(data, bytes);
  if (device != kPinned) {
    poison(data, bytes);
    mark_unwritten(data, bytes);
  }
  allocations()[data] = {data, bytes, device};
  ++context().counters.allocations;
  *result = data;
  return cudaSuccess;
}

cudaError_t deallocate(void* data, bool pinned) {
  if (data == nullptr) return cudaSuccess;
  if (interrupt_captures()) return cudaErrorStreamCaptureUnsupported;
  const Allocation* allocation = find(data);
  if (allocation == nullptr || allocation->data != data ||
      (allocation->device == kPinned) != pinned) {
    fault("freeing an address that the matching call did not allocate, or freeing it twice");
  }
  finish_all_work();
  check_red_zones("the host");
  mark_written(allocation->data, allocation->bytes);
  operator delete(allocation->data - kRedZoneBytes, kAlignment);
  allocations().erase(data);
  return cudaSuccess;
}

cudaError_t copy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t stream) {
  if (bytes == 0) return enqueue(stream, [] {});
  const bool deduce = kind == cudaMemcpyDefault;
  const bool within = kind == cudaMemcpyDeviceToDevice;
  const bool from_device =
      deduce ? is_device_memory(source) : within || kind == cudaMemcpyDeviceToHost;
  const bool to_device =
      deduce ? is_device_memory(target) : within || kind == cudaMemcpyHostToDevice;
  if (!from_device && !to_device) fault("a copy from host to host is not emulated");

  const auto is_pageable = [bytes](const void* data, bool on_device, std::string_view what) {
    if (on_device) require_device_range(data, bytes, what);
    return !on_device && !check_host_range(data, bytes, what);
  };
  const bool pageable_source = is_pageable(source, from_device, "the source of a copy");
  const bool pageable_target = is_pageable(target, to_device, "the target of a copy");
  if ((pageable_source || pageable_target) && is_capturing(stream)) {
    fault("a copy in a graph needs pinned host memory");
  }

  // CUDA may stage a pageable source before the call returns, but does not promise it. So the
  // source must be the same at the call and when the copy runs. A temporary seldom is, since the
  // allocator writes to what is freed, and AddressSanitizer sees the rest.
  std::vector<std::byte> at_call;
  if (pageable_source) {
    const auto* first = static_cast<const std::byte*>(source);
    at_call.assign(first, first + bytes);
  }
  return enqueue(stream, [=, at_call = std::move(at_call)] {
    if (pageable_source && std::memcmp(at_call.data(), source, bytes) != 0)
      fault("the pageable source of a copy was changed or freed before the copy had run");
    require_written(source, bytes, "a copy");
    std::memcpy(target, source, bytes);
    mark_written(target, bytes);
    if (!from_device) context().counters.bytes_to_device += bytes;
    if (!to_device) context().counters.bytes_to_host += bytes;
  });
}

}  // namespace

std::size_t bytes_in_use(int device) {
  const std::scoped_lock lock(context().mutex);
  return allocated_bytes(device);
}

bool grant_allocation() {
  std::size_t& left = context().machine.allocations_left;
  if (left == 0) return false;
  --left;
  return true;
}

bool is_device_memory(const void* address) {
  const Allocation* allocation = find(address);
  return allocation != nullptr && allocation->device != kPinned;
}

void require_device_range(const void* data, std::size_t bytes, std::string_view what) {
  if (bytes == 0) return;
  if (!is_device_memory(data)) fault(fmt::format("{} is not in device memory", what));
  require_room(*find(data), data, bytes, what);
}

DeviceAccess::DeviceAccess() {
  if (!kAddressSanitizer || open_accesses++ > 0) return;
  for (const auto& [address, allocation] : allocations()) unpoison(address, allocation.bytes);
}

DeviceAccess::~DeviceAccess() {
  if (!kAddressSanitizer || --open_accesses > 0) return;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation.device != kPinned) poison(address, allocation.bytes);
  }
}

void check_red_zones(std::string_view work) {
  for (const auto& [address, allocation] : allocations()) {
    if (red_zones_intact(allocation.data, allocation.bytes)) continue;
    fault(fmt::format("a write outside a buffer of {} bytes, by {}", allocation.bytes, work));
  }
}

extern "C" {

cudaError_t cudaMalloc(void** data, std::size_t size) {
  return runtime_call([&] { return allocate(data, size, current_device()); });
}

cudaError_t cudaMallocHost(void** data, std::size_t size) {
  return runtime_call([&] { return allocate(data, size, kPinned); });
}

// The header's typed cudaMallocHost calls this.
cudaError_t cudaHostAlloc(void** data, std::size_t size, unsigned /*flags*/) {
  return runtime_call([&] { return allocate(data, size, kPinned); });
}

cudaError_t cudaFree(void* data) {
  return runtime_call([&] { return deallocate(data, false); });
}

cudaError_t cudaFreeHost(void* data) {
  return runtime_call([&] { return deallocate(data, true); });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return runtime_call([&] {
    *free = free_bytes();
    *total = context().machine.memory_bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, std::size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return runtime_call([&] { return copy(dst, src, count, kind, stream); });
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t count, cudaStream_t stream) {
  return runtime_call([&] {
    require_device_range(data, count, "the target of a memset");
    return enqueue(stream, [=] {
      if (count > 0) std::memset(data, value, count);
      mark_written(data, count);
    });
  });
}

}  // extern "C"
}  // namespace tenfill::simt
