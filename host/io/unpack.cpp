#include "io/unpack.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <zlib.h>

#include <new>
#include <utility>

#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

/// Not libarchive's gzip filter, which does not test the checksum. Nor gzread, which like that
/// filter takes a member with a damaged header for the end of the file.
class GzipUnpacker final : public Unpacker {
 public:
  explicit GzipUnpacker(ByteStream& packed) : Unpacker(packed, "gzip") {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipUnpacker() override { inflateEnd(&stream_); }

 private:
  std::size_t unpack(std::span<char> out) override {
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    while (stream_.avail_out > 0 && own_failure().empty() && (is_in_member_ || skip_padding())) {
      const std::string_view bytes = input();
      if (bytes.empty()) fail_cut_off();
      stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
      stream_.avail_in = static_cast<uInt>(bytes.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      consume(bytes.size() - stream_.avail_in);
      is_in_member_ = status != Z_STREAM_END;
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        fail_damaged(stream_.msg != nullptr ? stream_.msg : zError(status));
      }
    }
    return out.size() - stream_.avail_out;
  }

  z_stream stream_{};
  bool is_in_member_ = false;
};

/// One of libarchive's filters, over its raw format.
class ArchiveUnpacker final : public Unpacker {
 public:
  ArchiveUnpacker(ByteStream& packed, std::string_view format, int (*support_filter)(archive*))
      : Unpacker(packed, format) {
    if (!archive_) throw std::bad_alloc();
    support_filter(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_entry* entry = nullptr;
    int status = archive_read_open(archive_.get(), this, nullptr, give_input, nullptr);
    if (status == ARCHIVE_OK) status = archive_read_next_header(archive_.get(), &entry);
    if (status != ARCHIVE_OK) finish(status == ARCHIVE_EOF);
  }

 private:
  static la_ssize_t give_input(archive* /*archive*/, void* owner, const void** data) {
    auto& self = *static_cast<ArchiveUnpacker*>(owner);
    const std::string_view bytes = self.input();
    self.consume(bytes.size());
    if (const std::size_t last = bytes.find_last_not_of('\0'); last != std::string_view::npos)
      self.unpadded_bytes_ = self.given_bytes_ + last + 1;
    self.given_bytes_ += bytes.size();
    *data = bytes.data();
    return static_cast<la_ssize_t>(bytes.size());
  }

  std::size_t unpack(std::span<char> out) override {
    std::size_t filled = 0;
    while (filled < out.size() && !has_ended_) {
      const la_ssize_t count = archive_read_data(archive_.get(), &out[filled], out.size() - filled);
      if (count > 0) {
        filled += count;
      } else {
        finish(count == 0);
      }
    }
    return filled;
  }

  /// The bzip2 filter ends without a word at what it cannot read, so nothing may be left over.
  void finish(bool is_clean) {
    has_ended_ = true;
    if (!is_clean) {
      const char* const detail = archive_error_string(archive_.get());
      fail_damaged(detail != nullptr ? detail : "or cut off");
    } else if (std::cmp_less(archive_filter_bytes(archive_.get(), -1), unpadded_bytes_) ||
               skip_padding()) {
      fail_damaged("other bytes follow it");
    }
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_ = {archive_read_new(), archive_read_free};
  std::size_t given_bytes_ = 0;
  std::size_t unpadded_bytes_ = 0;  ///< Of those, up to the last that is not 0.
  bool has_ended_ = false;
};

}  // namespace

std::string why_not_unpack(std::size_t packed, std::size_t unpacked) {
  if (unpacked <= kFreeUnpackedBytes || unpacked / kMaxPackingRatio <= packed) return {};
  return fmt::format(
      "unpacks to over {} GiB and over {} times its size; if that is right, unpack it first",
      kFreeUnpackedBytes >> 30, kMaxPackingRatio);
}

std::unique_ptr<Unpacker> Unpacker::for_stream(ByteStream& packed) {
  const std::string_view start = packed.peek(10);
  if (start.starts_with("\x1f\x8b")) return std::make_unique<GzipUnpacker>(packed);
  // The second is a frame to skip, with which pzstd begins.
  if (start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18"))
    return std::make_unique<ArchiveUnpacker>(packed, "zstd", archive_read_support_filter_zstd);
  if (start.starts_with("\xfd\x37zXZ"))
    return std::make_unique<ArchiveUnpacker>(packed, "xz", archive_read_support_filter_xz);
  if (start.starts_with("BZh") && (start.ends_with("1AY&SY") || start.ends_with("\x17rE8P\x90")))
    return std::make_unique<ArchiveUnpacker>(packed, "bzip2", archive_read_support_filter_bzip2);
  return nullptr;
}

void Unpacker::consume(std::size_t count) {
  packed_.skip(count);
  packed_bytes_ += count;
}

bool Unpacker::skip_padding() {
  for (std::string_view next = packed_.peek(1); !next.empty(); next = packed_.peek(1)) {
    if (next.front() != '\0') return true;
    const std::string_view bytes = input();
    consume(std::min(bytes.find_first_not_of('\0'), bytes.size()));
  }
  return false;
}

void Unpacker::fail_cut_off() { fail(fmt::format("the {} data is cut off", format_)); }

void Unpacker::fail_damaged(std::string_view detail) {
  is_damaged_ = true;
  fail(fmt::format("the {} data is damaged ({})", format_, detail));
}

std::size_t Unpacker::produce(std::span<char> out) {
  if (!own_failure().empty()) return 0;
  const std::size_t count = unpack(out);
  unpacked_bytes_ += count;
  if (const std::string cause = why_not_unpack(packed_bytes_, unpacked_bytes_); !cause.empty())
    fail(fmt::format("the {} data {}", format_, cause));
  return count;
}

}  // namespace tenfill
