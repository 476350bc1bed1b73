#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/unpack.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

class InputFile;

/// The bytes of a file or a pipe, unpacked if they are packed, and in UTF-8 if their encoding is
/// named.
class ByteSource {
 public:
  /// Throws InputError if the file cannot be opened. The path "-" is standard input.
  explicit ByteSource(const std::filesystem::path& path, const std::string& encoding = {});
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource();

  // These work as in ByteStream.
  std::size_t read(std::span<char> out);
  std::string_view peek(std::size_t count) { return top_->peek(count); }
  void skip(std::size_t count);

  /// The size of a file whose bytes are read as they are; else nothing.
  std::optional<std::size_t> plain_size() const;

  /// Of the next byte to be read from such a file.
  std::size_t position() const;

  /// Goes on with only the bytes [begin, end) of such a file.
  void select(std::size_t begin, std::size_t end);

  /// From now on, all that is read or skipped is also appended to `copy`.
  void copy_to(Buffer<char>& copy);

  /// Reads up to so many bytes, and drops them.
  void pass_over(std::size_t count);

  /// Whom a copy of the bytes, saved by this process, may be readable for.
  std::filesystem::perms readers() const;

  /// What messages call it.
  const std::string& name() const { return name_; }

  /// Why reading stopped early; empty if it did not.
  const std::string& failure() const;

  /// Skips ahead to see whether the bytes so far came from damaged packed data, which shows only at
  /// the checksum after them.
  bool proves_damaged();

 private:
  std::string name_;
  std::unique_ptr<InputFile> file_;
  std::unique_ptr<Unpacker> unpacker_;
  std::unique_ptr<ByteStream> recoder_;
  ByteStream* top_;  ///< The last of those three that is there.
  Buffer<char>* copy_ = nullptr;
};

}  // namespace tenfill
