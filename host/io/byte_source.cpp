#include "io/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/descriptor.hpp"
#include "io/fault.hpp"
#include "io/unicode.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

class InputFile final : public ByteStream {
 public:
  InputFile(const std::filesystem::path& path, const std::string& name)
      : file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_.is_open() || fstat(file_.get(), &status_) != 0)
      throw InputError(fmt::format("{}: {}", name, errno_text()));
    if (S_ISDIR(status_.st_mode)) throw InputError(name + ": a folder, not a file");
  }

  const struct stat& status() const { return status_; }
  std::size_t position() const { return position_ - peeked_bytes(); }

  void select(std::size_t begin, std::size_t end) {
    skip(peeked_bytes());
    position_ = begin;
    end_ = std::max(begin, end);
    if (lseek(file_.get(), static_cast<off_t>(begin), SEEK_SET) < 0) fail(errno_text());
  }

 private:
  std::size_t produce(std::span<char> out) override {
    const std::size_t first = position_;
    while (position_ - first < out.size() && position_ < end_ && own_failure().empty()) {
      const std::span<char> room = out.subspan(position_ - first);
      const ssize_t count =
          ::read(file_.get(), room.data(), std::min(room.size(), end_ - position_));
      if (count > 0) position_ += count;
      if (count == 0) end_ = position_;
      if (count < 0 && errno != EINTR) fail(errno_text());
    }
    return position_ - first;
  }

  Descriptor file_;
  struct stat status_{};
  std::size_t position_ = 0, end_ = SIZE_MAX;
};

ByteSource::ByteSource(const std::filesystem::path& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : path.string()),
      file_(std::make_unique<InputFile>(path, name_)),
      unpacker_(Unpacker::for_stream(*file_)),
      top_(file_.get()) {
  if (unpacker_) top_ = unpacker_.get();
  if (encoding.empty()) return;
  recoder_ = to_utf8(*top_, encoding);
  top_ = recoder_.get();
}

ByteSource::~ByteSource() = default;

std::size_t ByteSource::read(std::span<char> out) {
  const std::size_t count = top_->read(out);
  if (copy_ != nullptr) append(*copy_, {out.data(), count});
  return count;
}

void ByteSource::skip(std::size_t count) {
  if (copy_ != nullptr) append(*copy_, peek(count));
  top_->skip(count);
}

std::optional<std::size_t> ByteSource::plain_size() const {
  if (top_ != file_.get() || !S_ISREG(file_->status().st_mode)) return std::nullopt;
  return file_->status().st_size;
}

std::size_t ByteSource::position() const { return file_->position(); }

void ByteSource::select(std::size_t begin, std::size_t end) { file_->select(begin, end); }

void ByteSource::copy_to(Buffer<char>& copy) {
  copy.reserve(copy.size() + plain_size().value_or(0) + 1);
  copy_ = &copy;
}

void ByteSource::pass_over(std::size_t count) {
  std::string block(ByteStream::kInputBytes, '\0');
  while (const std::size_t got = read(std::span(block).first(std::min(count, block.size()))))
    count -= got;
}

std::filesystem::perms ByteSource::readers() const {
  using std::filesystem::perms;
  const struct stat& status = file_->status();
  if ((status.st_mode & S_IROTH) != 0) return perms::all;
  // The copy will be of this process's group, which may be another one.
  const bool for_group = (status.st_mode & S_IRGRP) != 0 && status.st_gid == getegid();
  return perms::owner_all | (for_group ? perms::group_all : perms::none);
}

// A stream also fails when the one below it does, and that is then the cause.
const std::string& ByteSource::failure() const {
  if (!file_->own_failure().empty()) return file_->own_failure();
  if (unpacker_ && !unpacker_->own_failure().empty()) return unpacker_->own_failure();
  return top_->own_failure();
}

bool ByteSource::proves_damaged() {
  constexpr std::size_t kMostSkippedBytes = std::size_t{1} << 30;
  if (!unpacker_) return false;
  top_ = unpacker_.get();
  copy_ = nullptr;
  pass_over(kMostSkippedBytes);
  return unpacker_->is_damaged();
}

}  // namespace tenfill
