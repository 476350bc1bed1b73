#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tenfill::cli {

/// From now on, nothing here writes anything: for the ranks that rank 0 speaks for.
void fall_silent();

/// Writes results to standard output. Throws std::system_error if they do not all get there.
void print(std::string_view text);

/// Writes a one-line message to standard error, with control codes escaped.
void tell(std::string_view message);

/// "1,234"
std::string grouped(std::size_t count);

/// "1 entry", "1,234 entries"
std::string counted(std::size_t count, std::string_view one, std::string_view many);

/// "142 x 4,500 x 64", or the same with another sign between the numbers.
std::string shape_text(const std::vector<std::size_t>& shape, std::string_view between = " x ");

/// "a", "a and b" or "a, b and c", with `last_word` for "and".
std::string listed(std::vector<std::string> words, std::string_view last_word = "and");

/// One line of a summary, with control codes escaped.
std::string line(std::string_view topic, std::string_view text);

double seconds_since(std::chrono::steady_clock::time_point start);

/// One line on standard error that is rewritten in place and erased at the end. It shows nothing
/// unless standard error is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Whether there is a terminal, and the last text has stood long enough to be read.
  bool due() const;

  void show(std::string_view text);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace tenfill::cli
