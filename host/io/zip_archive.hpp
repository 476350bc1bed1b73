#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"
#include "tenfill/buffer.hpp"

struct zip;

namespace tenfill {

inline constexpr std::string_view kZipMagic = "PK\3\4";

struct ZipMember {
  std::string name;
  std::string bytes;
  /// Bytes that follow, and are too many to hold. Each call gives some, valid until the next one.
  std::size_t streamed_size = 0;
  std::function<std::string_view()> stream;
};

/// The bytes of an uncompressed archive. They depend on the members alone, not on the time.
std::string pack_zip(std::span<const ZipMember> members);

/// The same bytes, written as they come, member after member. Only a pipe or a device makes it
/// hold them all.
void write_zip(std::span<const ZipMember> members, OutputFile& file);

/// An archive on disk. Its functions throw Fault.
class ZipReader {
 public:
  explicit ZipReader(const std::filesystem::path& path);

  bool has(const std::string& name) const;

  std::vector<std::string> names() const;

  /// The bytes that a member says it has; 0 for one that is absent.
  std::size_t size_of(const std::string& name) const;

  /// Fills the span and returns its size; returns less only at the end, after checking the CRC.
  using Read = std::function<std::size_t(std::span<char>)>;

  /// Reads a member's bytes, unpacked. The archive must outlive the result.
  Read open(const std::string& name) const;

  /// All of them at once.
  Buffer<char> read(const std::string& name) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::size_t bytes_ = 0;
};

}  // namespace tenfill
