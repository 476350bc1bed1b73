#pragma once

// Negative values are data, but many files also write one, such as -1 or -999, for a missing cell.
// Taken as data, it would silently spoil the model. Only all values together tell the two apart, so
// each reader notes its lowest ones, and they are judged once at the end.

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tenfill/entry.hpp"

namespace tenfill {

/// The few lowest distinct negative values, each with the first place at which it stands.
class LowestValues {
 public:
  struct Found {
    float value = 0;  ///< 0 for none.
    std::uint64_t place = 0;
  };

  /// Enough to see past three different marks.
  using List = std::array<Found, 4>;

  void note(float value, std::uint64_t place) {
    if (value < 0 && value <= lowest_.back().value) insert({value, place});
  }

  /// The lowest first.
  const List& list() const { return lowest_; }
  bool any() const { return lowest_.front().value < 0; }

 private:
  void insert(Found found);

  List lowest_;
};

struct Mark {
  LowestValues::Found found;
  std::string cause;  ///< It follows "the value".
};

/// The value that looks like the mark of a missing cell, if one does. `highest` is the highest of
/// all values. With `expects_signs`, other negative values are known to be data.
std::optional<Mark> find_mark(const LowestValues& lowest, float highest, bool expects_signs);

/// The same for a mark far above the other values, such as 9999, in a sample of them. It counts
/// only if it is too frequent for the default model to ignore it as wild. The text follows "the
/// value".
std::optional<std::string> find_high_mark(std::vector<float> sample);

/// The nearest float, with 0 for -0; nothing if that is not finite.
inline std::optional<float> to_value(double number) {
  if (!(std::abs(number) <= std::numeric_limits<float>::max())) return std::nullopt;
  return static_cast<float>(number) + 0.0F;
}

}  // namespace tenfill
