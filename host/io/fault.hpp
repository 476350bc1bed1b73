#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace tenfill {

/// What is wrong with some input. The code that knows the file and the line turns it into an
/// InputError.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A Fault whose line is known.
class LineFault : public Fault {
 public:
  LineFault(std::size_t line_number, const std::string& cause) : Fault(cause), line(line_number) {}

  std::size_t line;
};

/// The start of some text from a file, in quotes and with control codes escaped.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t kMaxBytes = 40;
  std::string shown(text.substr(0, kMaxBytes));
  if (text.size() > kMaxBytes) shown += "...";
  shown = fmt::format("{:?}", shown);
  // An InputError would take the bracket for the start of a setting.
  constexpr std::string_view kBracket = "⟦";
  for (std::size_t at = 0; (at = shown.find(kBracket)) != std::string::npos;)
    shown.replace(at, kBracket.size(), "\\u27e6");
  return shown;
}

/// The refusal of such a text, to follow what it is.
inline std::string not_utf8(std::string_view text) {
  const bool is_wide = text.find('\0') != std::string_view::npos;
  return fmt::format("{} is not UTF-8 text; name the file's encoding, as in ⟦encoding {}⟧",
                     excerpt(text), is_wide ? "utf-16" : "cp1252");
}

inline std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace tenfill
