#pragma once

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/byte_stream.hpp"

namespace tenfill {

/// Converts text from one encoding to another.
class Recoder {
 public:
  /// Of NumPy's strings, and the most that one byte of another encoding becomes there.
  static constexpr std::size_t kCharBytes = 4;

  /// Throws InputError if iconv does not know an encoding.
  Recoder(const char* from, const char* to);
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;
  ~Recoder() { iconv_close(state_); }

  /// Converts as much as there is and as fits, and moves both past it.
  void convert(std::string_view& text, std::span<char>& room);

  /// Nothing if `text` is not Unicode.
  std::optional<std::string> operator()(std::string_view text);

 private:
  iconv_t state_;
  std::string buffer_;
};

bool is_utf8(std::string_view text);

/// `text`, which must outlive the result, in UTF-8. Throws InputError for an unknown encoding.
std::unique_ptr<ByteStream> to_utf8(ByteStream& text, const std::string& encoding);

}  // namespace tenfill
