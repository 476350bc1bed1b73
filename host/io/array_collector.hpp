#pragma once

#include <span>

#include "io/missing_marks.hpp"
#include "io/npy.hpp"
#include "io/to_tensor.hpp"

namespace tenfill {

/// Which of so many equal ranges of the cells to read.
struct Portion {
  std::size_t number = 0, of = 1;
};

/// Takes a portion of a dense array's values, in the order of its file. It throws Fault, whose text
/// follows "the array".
class ArrayCollector {
 public:
  /// Of the header, the shape and the order apply. The ids count from `first_id`.
  ArrayCollector(const NpyHeader& header, const ReadOptions& options, Portion portion,
                 std::size_t first_id = 0);

  /// Of the next value, among all of the array.
  std::size_t place() const { return place_; }

  /// The last portion reads on to the end, to see that nothing follows.
  bool wants_more() const { return left_ > 0 || takes_the_end_; }

  /// Makes room for so many entries.
  void reserve(std::size_t entries) { records_.tensor.entries.reserve(entries); }

  void add(std::span<const double> numbers);

  Records finish();

 private:
  void add_one(double number);

  ArrayShape shape_;
  ArrayShape order_;  ///< The modes, the fastest first.
  std::size_t first_id_;
  bool takes_the_end_;
  std::size_t place_ = 0, left_ = 1;
  MarkMatcher marks_;
  Cell cell_{};
  Records records_;
};

}  // namespace tenfill
