#include "unwritten.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

#include "simt/hooks.hpp"

namespace tenfill::simt {
namespace {

/// A bit for each byte of the address space, set while it is unwritten. So an access needs no
/// search, and host memory counts as written. Only the pages that are touched take memory.
std::uint64_t* unwritten_bits = nullptr;

/// Calls `use(word, mask)` for the words that hold the range's bits.
template <class Use>
void for_words(const void* data, std::size_t bytes, const Use& use) {
  if (unwritten_bits == nullptr) return;
  auto at = reinterpret_cast<std::uintptr_t>(data);
  for (const std::uintptr_t end = at + bytes; at < end;) {
    const std::size_t count = std::min(64 - at % 64, end - at);
    use(unwritten_bits[at / 64], ~std::uint64_t{0} >> (64 - count) << (at % 64));
    at += count;
  }
}

}  // namespace

void track_unwritten_bytes() {
  constexpr std::size_t kAddresses = std::size_t{1} << 48;
  void* bits = mmap(nullptr, kAddresses / 8, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bits == MAP_FAILED) fault("there is no address space for tracking unwritten bytes");
  madvise(bits, kAddresses / 8, MADV_DONTDUMP);
  unwritten_bits = static_cast<std::uint64_t*>(bits);
}

void mark_unwritten(const void* data, std::size_t bytes) {
  for_words(data, bytes, [](std::uint64_t& word, std::uint64_t mask) { word |= mask; });
}

void mark_written(const void* data, std::size_t bytes) {
  // Host threads store to their own memory without a lock, so a word that stays is not written.
  for_words(data, bytes, [](std::uint64_t& word, std::uint64_t mask) {
    if ((word & mask) != 0) word &= ~mask;
  });
}

void require_written(const void* data, std::size_t bytes, std::string_view reader) {
  for_words(data, bytes, [&](std::uint64_t word, std::uint64_t mask) {
    if ((word & mask) != 0)
      fault(fmt::format("{} reads {} bytes, not all of which have been written", reader, bytes));
  });
}

}  // namespace tenfill::simt
