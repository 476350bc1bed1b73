#include "io/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <new>

#include "io/fault.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kInputBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxSkippedBytes = std::size_t{1} << 30;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr int kGzipWindowBits = 16 + MAX_WBITS;

}  // namespace

void ByteSource::EndInflate::operator()(z_stream* stream) const {
  inflateEnd(stream);
  delete stream;
}

std::string why_not_unpack(std::size_t packed, std::size_t unpacked) {
  if (unpacked <= kFreeUnpackedBytes || unpacked / kMaxPackingRatio <= packed) return {};
  return fmt::format(
      "unpacks to over {} GiB and over {} times its size; if that is right, unpack it first",
      kFreeUnpackedBytes >> 30, kMaxPackingRatio);
}

ByteSource::ByteSource(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_.is_open()) throw InputError(fmt::format("{}: {}", name_, errno_text()));
  std::error_code ignored;
  if (is_directory(path, ignored)) throw InputError(name_ + ": a folder, not a file");
  input_.resize(kInputBytes);
  refill();
  if (unread_.starts_with(kGzipMagic)) {
    gzip_.reset(new z_stream{});
    if (inflateInit2(gzip_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
}

std::filesystem::perms ByteSource::readers() const {
  using std::filesystem::perms;
  struct stat status{};
  if (fstat(file_.get(), &status) != 0) return perms::owner_all;
  if ((status.st_mode & S_IROTH) != 0) return perms::all;
  // The copy will be of this process's group, which may be another one.
  const bool for_group = (status.st_mode & S_IRGRP) != 0 && status.st_gid == getegid();
  return perms::owner_all | (for_group ? perms::group_all : perms::none);
}

std::string_view ByteSource::peek(std::size_t count) {
  if (const std::size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + read_unpeeked(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(0, count);
}

std::size_t ByteSource::read(std::span<char> out) {
  const std::size_t copied = peeked_.copy(out.data(), out.size());
  skip(copied);
  return copied + read_unpeeked(out.subspan(copied));
}

std::optional<std::size_t> ByteSource::plain_size() const {
  struct stat status{};
  if (gzip_ || fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

void ByteSource::select(std::size_t begin, std::size_t end) {
  peeked_.clear();
  unread_ = {};
  file_position_ = begin;
  file_end_ = std::max(begin, end);
  file_ended_ = lseek(file_.get(), static_cast<off_t>(begin), SEEK_SET) < 0;
  if (file_ended_) failure_ = errno_text();
}

std::size_t ByteSource::read_unpeeked(std::span<char> out) {
  if (gzip_) return read_gzip(out);
  const std::size_t copied = unread_.copy(out.data(), out.size());
  unread_.remove_prefix(copied);
  return copied + read_file(out.subspan(copied));
}

bool ByteSource::proves_damaged() {
  std::string skipped(kInputBytes, '\0');
  for (std::size_t total = 0; gzip_ && total < kMaxSkippedBytes; total += skipped.size()) {
    if (read_gzip(skipped) < skipped.size()) break;
  }
  return damaged_;
}

std::size_t ByteSource::read_file(std::span<char> out) {
  out = out.first(std::min(out.size(), file_end_ - file_position_));
  std::size_t filled = 0;
  while (filled < out.size() && !file_ended_) {
    const ssize_t count = ::read(file_.get(), &out[filled], out.size() - filled);
    if (count > 0) {
      filled += count;
    } else if (count == 0 || errno != EINTR) {
      if (count < 0) failure_ = errno_text();
      file_ended_ = true;
    }
  }
  file_position_ += filled;
  return filled;
}

void ByteSource::refill() { unread_ = std::string_view(input_.data(), read_file(input_)); }

// Not gzread, which takes a member with a damaged header for the end of the file.
std::size_t ByteSource::read_gzip(std::span<char> out) {
  z_stream& stream = *gzip_;
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  while (stream.avail_out > 0 && failure_.empty()) {
    if (unread_.empty()) refill();
    if (unread_.empty()) {
      if (inside_member_ && failure_.empty()) failure_ = "the gzip data is cut off";
      break;
    }
    stream.next_in = reinterpret_cast<const Bytef*>(unread_.data());
    stream.avail_in = static_cast<uInt>(unread_.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    packed_bytes_ += unread_.size() - stream.avail_in;
    unread_.remove_prefix(unread_.size() - stream.avail_in);
    inside_member_ = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    } else if (status != Z_OK) {
      damaged_ = true;
      failure_ = fmt::format("the gzip data is damaged ({})",
                             stream.msg != nullptr ? stream.msg : zError(status));
    }
  }
  unpacked_bytes_ += out.size() - stream.avail_out;
  if (const std::string cause = why_not_unpack(packed_bytes_, unpacked_bytes_); !cause.empty()) {
    failure_ = "the gzip data " + cause;
  }
  return out.size() - stream.avail_out;
}

}  // namespace tenfill
