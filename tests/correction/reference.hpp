#pragma once

// The proposals of docs/method.md as they are defined: in double, on dense arrays, cell by cell,
// with exact solves. It shares no arithmetic with the kernels.

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

namespace tenfill {

/// Panel x row x tick, with a period. The directions are the rows, the days and the slots.
class ReferenceCorrection {
 public:
  using Array = std::vector<double>;

  struct Sizes {
    int panels, rows, days, slots;

    int ticks() const { return days * slots; }
    int cells() const { return panels * rows * ticks(); }
  };

  /// A missing value is NaN.
  ReferenceCorrection(const Sizes& sizes, Array values, Array base);

  struct Result {
    Array proposals, inputs;
  };

  Result at(int cell) const;

 private:
  /// The `length` cells that are `step` apart, and of which `cell` is one.
  struct Line {
    int length, step;

    int first(int cell) const { return cell - cell / step % length * step; }
  };

  struct Direction {
    Line line;
    Array residuals, values, surprises;
  };

  bool is_seen(int cell) const;

  /// The next observed cell of the series, in the way -1 or 1; -1 if there is none.
  int neighbour(int cell, int way) const;

  double bridge(int cell, double rho, const std::function<double(int)>& number) const;
  Array from_others(const Line& line, const Array& field, bool is_centred, double ridge) const;
  void add_fibre(const Line& line, int cell, Result& result, Array& log_spreads) const;
  void add_other_days(int cell, Result& result) const;
  void add_beside(int cell, double scale, Result& result) const;
  Result in_time(int cell, double scale) const;

  Sizes sizes_;
  Array values_, base_;
  Array residuals_, surprises_;  ///< With a guess, and with 0, in a missing cell.
  double typical_ = 0;
  std::array<Direction, 3> directions_;
};

}  // namespace tenfill
