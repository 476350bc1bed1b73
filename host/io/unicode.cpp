#include "io/unicode.hpp"

#include <cstdint>

#include "io/fault.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

class Utf8Stream final : public ByteStream {
 public:
  Utf8Stream(ByteStream& text, const std::string& encoding)
      : text_(text), encoding_(encoding), recoder_(encoding.c_str(), "UTF-8") {}

 private:
  // A character cannot be converted in halves, so whole blocks are, and are handed out from there.
  std::size_t produce(std::span<char> out) override {
    std::size_t filled = 0;
    while (filled < out.size() && (!converted_.empty() || convert_block())) {
      const std::size_t count = converted_.copy(&out[filled], out.size() - filled);
      converted_.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

  /// Returns whether there may be more.
  bool convert_block() {
    const std::string_view bytes = text_.peek(kInputBytes);
    std::string_view left = bytes;
    std::span<char> room = block_;
    recoder_.convert(left, room);
    text_.skip(bytes.size() - left.size());
    converted_ = {block_.data(), room.data()};
    if (left.size() < bytes.size()) return true;
    if (!bytes.empty()) fail(fmt::format("the text is not {}; name another ⟦encoding⟧", encoding_));
    return false;
  }

  ByteStream& text_;
  std::string encoding_;
  Recoder recoder_;
  std::string block_ = std::string(kInputBytes * Recoder::kCharBytes, '\0');
  std::string_view converted_;
};

}  // namespace

Recoder::Recoder(const char* from, const char* to) : state_(iconv_open(to, from)) {
  if (reinterpret_cast<std::intptr_t>(state_) == -1) {
    throw InputError(
        fmt::format("the ⟦encoding⟧ {} is not known; `iconv --list` has the names", excerpt(from)));
  }
}

void Recoder::convert(std::string_view& text, std::span<char>& room) {
  if (text.empty()) return;
  char* in = const_cast<char*>(text.data());
  char* out = room.data();
  std::size_t in_left = text.size();
  std::size_t out_left = room.size();
  iconv(state_, &in, &in_left, &out, &out_left);
  text = {in, in_left};
  room = {out, out_left};
}

std::optional<std::string> Recoder::operator()(std::string_view text) {
  buffer_.resize(text.size() * kCharBytes);
  std::span<char> room = buffer_;
  convert(text, room);
  if (!text.empty()) return std::nullopt;
  return std::string(buffer_.data(), room.data());
}

bool is_utf8(std::string_view text) {
  thread_local Recoder widen("UTF-8", "UCS-4LE");
  return widen(text).has_value();
}

std::unique_ptr<ByteStream> to_utf8(ByteStream& text, const std::string& encoding) {
  return std::make_unique<Utf8Stream>(text, encoding);
}

}  // namespace tenfill
