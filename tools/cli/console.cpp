#include "console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <algorithm>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

bool is_silent = false;

}  // namespace

void fall_silent() { is_silent = true; }

void print(std::string_view text) {
  if (is_silent) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void tell(std::string_view message) {
  if (!is_silent) std::fprintf(stderr, "tenfill: %s\n", printable(message).c_str());
}

std::string grouped(std::size_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

std::string shape_text(const std::vector<std::size_t>& shape, std::string_view between) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), grouped);
  return fmt::to_string(fmt::join(sizes, between));
}

std::string listed(std::vector<std::string> words, std::string_view last_word) {
  if (words.size() < 2) return words.empty() ? "" : words.front();
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("{} {} {}", fmt::join(words, ", "), last_word, last);
}

std::string line(std::string_view topic, std::string_view text) {
  return fmt::format("{:<8} {}\n", topic, printable(text));
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

ProgressLine::ProgressLine() : on_terminal_(!is_silent && isatty(STDERR_FILENO) == 1) {}

ProgressLine::~ProgressLine() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

bool ProgressLine::due() const {
  return on_terminal_ && std::chrono::steady_clock::now() >= next_update_;
}

void ProgressLine::show(std::string_view text) {
  if (!on_terminal_) return;
  // Wrapping is turned off meanwhile, so that a narrow terminal cuts the line instead of scrolling.
  std::fprintf(stderr, "\r\x1b[K\x1b[?7l%s\x1b[?7h", printable(text).c_str());
  next_update_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
}

}  // namespace tenfill::cli
