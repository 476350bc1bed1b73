#pragma once

#include <span>
#include <string_view>

#include "tenfill/answers.hpp"

namespace tenfill::cli {

/// A column of numbers that is not the model's.
struct ExtraColumn {
  std::string_view name;  ///< Empty for no such column.
  std::span<const float> numbers;
};

struct AnswerColumns {
  bool has_known = true;
  bool has_intervals = false;
  ExtraColumn first, last;  ///< Before the prediction, and after all else.
};

/// Prints CSV with a header. Each number has the fewest digits that read back to the same float.
void print_answers(const Schema& schema, const Answers& answers, const AnswerColumns& columns);

}  // namespace tenfill::cli
