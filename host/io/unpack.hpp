#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "io/byte_stream.hpp"

namespace tenfill {

/// Why so many bytes may not be unpacked from so few; empty if they may.
std::string why_not_unpack(std::size_t packed, std::size_t unpacked);

/// Unpacks gzip, zstd, bzip2 or xz data.
class Unpacker : public ByteStream {
 public:
  /// Null if `packed`, which must outlive the result, begins like none of these.
  static std::unique_ptr<Unpacker> for_stream(ByteStream& packed);

  /// Whether it has failed for another reason than that the data end too soon.
  bool is_damaged() const { return is_damaged_; }

 protected:
  Unpacker(ByteStream& packed, std::string_view format) : packed_(packed), format_(format) {}

  /// The next of the packed bytes; empty at their end.
  std::string_view input() { return packed_.peek(kInputBytes); }
  void consume(std::size_t count);

  /// Passes over the zeros with which tapes and `dd` pad a file. Returns whether more follows.
  bool skip_padding();

  void fail_cut_off();
  void fail_damaged(std::string_view detail);

 private:
  std::size_t produce(std::span<char> out) final;

  /// As `produce`.
  virtual std::size_t unpack(std::span<char> out) = 0;

  ByteStream& packed_;
  std::string_view format_;
  std::size_t packed_bytes_ = 0, unpacked_bytes_ = 0;
  bool is_damaged_ = false;
};

}  // namespace tenfill
