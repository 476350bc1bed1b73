#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace tenfill {

/// Why so many bytes may not be unpacked from so few; empty if they may.
std::string why_not_unpack(std::size_t packed, std::size_t unpacked);

/// The bytes of a file or a pipe, unpacked if they are gzipped.
class ByteSource {
 public:
  /// Throws InputError if the file cannot be opened. The path "-" is standard input.
  explicit ByteSource(const std::filesystem::path& path);

  /// Fills `out` and returns its size; returns less only at the end of the data or on a failure.
  std::size_t read(std::span<char> out);

  /// The next `count` bytes, or all that are left. They are still to be read.
  std::string_view peek(std::size_t count);

  /// Drops some of the bytes that were peeked at.
  void skip(std::size_t count) { peeked_.erase(0, count); }

  /// The size of a plain file; nothing for a pipe or for gzip data.
  std::optional<std::size_t> plain_size() const;

  /// Of the next byte to be read from a plain file.
  std::size_t position() const { return file_position_ - unread_.size() - peeked_.size(); }

  /// Goes on with only the bytes [begin, end) of a plain file.
  void select(std::size_t begin, std::size_t end);

  /// Whom a copy of the bytes, saved by this process, may be readable for.
  std::filesystem::perms readers() const;

  /// What messages call it.
  const std::string& name() const { return name_; }

  /// Why reading stopped early; empty if it did not.
  const std::string& failure() const { return failure_; }

  /// Skips ahead to see whether the bytes so far came from damaged gzip data, which shows only at
  /// the checksum after them.
  bool proves_damaged();

 private:
  struct EndInflate {
    void operator()(z_stream_s* stream) const;
  };

  std::size_t read_unpeeked(std::span<char> out);
  std::size_t read_file(std::span<char> out);
  std::size_t read_gzip(std::span<char> out);
  void refill();

  std::string name_;
  Descriptor file_;
  std::string peeked_;
  std::size_t packed_bytes_ = 0;
  std::size_t unpacked_bytes_ = 0;
  std::size_t file_position_ = 0;
  std::size_t file_end_ = std::numeric_limits<std::size_t>::max();
  bool file_ended_ = false;
  std::string input_;
  std::string_view unread_;  ///< The part of `input_` that is still to be used.
  std::unique_ptr<z_stream_s, EndInflate> gzip_;
  bool inside_member_ = false;
  bool damaged_ = false;
  std::string failure_;
};

}  // namespace tenfill
