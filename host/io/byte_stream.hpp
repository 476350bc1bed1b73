#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "tenfill/buffer.hpp"

namespace tenfill {

/// Not `insert`, which under Buffer's allocator copies byte by byte.
inline void append(Buffer<char>& buffer, std::string_view bytes) {
  buffer.resize(buffer.size() + bytes.size());
  std::ranges::copy(bytes, buffer.end() - std::ssize(bytes));
}

/// Bytes that are read once, with a look ahead. A file is one, and so is each decoder on top of it.
class ByteStream {
 public:
  /// What a decoder asks of the stream below it at a time.
  static constexpr std::size_t kInputBytes = std::size_t{64} << 10;

  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Fills `out` and returns its size; returns less only at the end of the data or on a failure.
  std::size_t read(std::span<char> out) {
    const std::size_t copied = peeked_.copy(out.data(), out.size());
    skip(copied);
    return copied + produce(out.subspan(copied));
  }

  /// The next `count` bytes, or all that are left. They are still to be read, and last until the
  /// next `peek`.
  std::string_view peek(std::size_t count) {
    if (const std::size_t held = peeked_.size(); held < count) {
      store_.erase(0, store_.size() - held).resize(count);
      store_.resize(held + produce(std::span(store_).subspan(held)));
      peeked_ = store_;
    }
    return peeked_.substr(0, count);
  }

  /// Drops some of the bytes that were peeked at.
  void skip(std::size_t count) { peeked_.remove_prefix(std::min(count, peeked_.size())); }

  std::size_t peeked_bytes() const { return peeked_.size(); }

  /// Why this stream stopped early; empty if it did not.
  const std::string& own_failure() const { return failure_; }

 protected:
  void fail(std::string cause) {
    if (failure_.empty()) failure_ = std::move(cause);
  }

 private:
  /// As `read`, for bytes that no one has peeked at.
  virtual std::size_t produce(std::span<char> out) = 0;

  std::string store_;
  std::string_view peeked_;  ///< The end of `store_`.
  std::string failure_;
};

}  // namespace tenfill
