#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tenfill/io.hpp"

// Data that are already in memory. They give the same tensor as a file with the same content.

namespace tenfill {

/// Takes a table a column at a time, so that the caller needs no second copy of it. Every function
/// throws InputError, which counts rows from 0.
class TableBuilder {
 public:
  /// Of the options, `bin_seconds`, `dates`, `like`, `is_signed` and `threads` apply.
  TableBuilder(std::size_t rows, ReadOptions options, std::size_t modes = 3);

  /// Sets the values from row `first` on, before any ids. A row with NaN is left out. Queries need
  /// no values.
  void set_values(std::size_t first, std::span<const double> values);

  /// Row n has the id `spellings[codes[n]]`, or none if its code is negative.
  void set_ids(std::size_t mode, std::span<const std::int64_t> codes,
               const std::vector<std::string>& spellings);

  /// Either may be called once, after the ids of all modes are set.
  Tensor take_tensor();
  Queries take_queries();

 private:
  Tensor take_rows();

  ReadOptions options_;
  Tensor rows_;
  std::vector<bool> has_ids_;
};

/// A dense array with NaN in its missing cells, and the ids 0, 1 and so on. `read(i, cells)` writes
/// slice i of the first mode, in row-major order. Of the options, `missing` and `is_signed` apply.
/// Throws InputError.
Tensor tensor_of_array(const std::vector<std::size_t>& shape,
                       const std::function<void(std::size_t, std::span<double>)>& read,
                       const ReadOptions& options = {});

}  // namespace tenfill
