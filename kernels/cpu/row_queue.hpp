#pragma once

#include <array>

#include "cpu/simd.hpp"

namespace tenfill::cpu {

/// Collects the rows of one task, and solves them whenever enough are together.
class RowQueue {
 public:
  RowQueue(const WindowTarget& target, unsigned sweeps)
      : target_(target),
        sweeps_(sweeps),
        size_(equations_size(target.window.width)),
        memory_(kRowsAtOnce * size_ + solver_scratch_size(target.window.width)) {}

  /// A place for the equations of the row that is added next.
  float* room() { return &memory_[count_ * size_]; }

  /// The equations must last until it is solved.
  void add(std::size_t row, const float* equations) {
    rows_[count_++] = {row, equations};
    if (count_ == kRowsAtOnce) flush();
  }

  void flush() {
    if (count_ > 0)
      solve_rows(target_, {rows_.data(), count_}, sweeps_, &memory_[kRowsAtOnce * size_]);
    count_ = 0;
  }

 private:
  const WindowTarget& target_;
  unsigned sweeps_;
  std::size_t size_;
  Buffer<float> memory_;
  std::array<RowToSolve, kRowsAtOnce> rows_{};
  std::size_t count_ = 0;
};

}  // namespace tenfill::cpu
