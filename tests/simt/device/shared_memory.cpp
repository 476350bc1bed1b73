#include <fmt/core.h>

#include <array>
#include <span>

#include "device/grid.hpp"
#include "red_zone.hpp"
#include "unwritten.hpp"

namespace tenfill::simt {
namespace {

constexpr std::size_t kMaxObjects = 16;
constexpr std::size_t kArenaBytes = kSharedBytesPerBlock + kMaxObjects * 3 * kRedZoneBytes;

struct Object {
  const void* key;
  std::byte* data;
  std::size_t bytes;
};

alignas(kRedZoneBytes) std::array<std::array<std::byte, kArenaBytes>, kSeats> arenas;
std::array<Object, kMaxObjects> objects;
std::size_t object_count = 0;
std::byte* unused = nullptr;

std::span<const Object> objects_in_use() { return {objects.data(), object_count}; }

void* add_object(const void* key, std::size_t bytes) {
  std::size_t total = bytes;
  for (const Object& object : objects_in_use()) total += object.bytes;
  if (total > kSharedBytesPerBlock) {
    fault(fmt::format("a block uses {} bytes of static shared memory, more than 48 KB", total));
  }
  if (object_count == kMaxObjects) fault("a block uses more shared types than the emulator holds");

  std::byte* data = unused + kRedZoneBytes;
  unused += (bytes / kRedZoneBytes + 3) * kRedZoneBytes;
  unobserved([&] { prepare_guarded(data, bytes); });
  mark_unwritten(data, bytes);
  objects[object_count++] = {key, data, bytes};
  return data;
}

}  // namespace

void open_shared_memory(unsigned seat) {
  object_count = 0;
  unused = arenas[seat].data();
}

void close_shared_memory() {
  unobserved([] {
    for (const Object& object : objects_in_use()) {
      if (red_zones_intact(object.data, object.bytes)) continue;
      fault(fmt::format("a block wrote outside its {} bytes of shared memory", object.bytes));
    }
  });
}

void* shared_memory(const void* key, std::size_t bytes) {
  for (const Object& object : objects_in_use()) {
    if (object.key == key) return object.data;
  }
  return add_object(key, bytes);
}

}  // namespace tenfill::simt
