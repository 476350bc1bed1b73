#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/io.hpp"

// Data that are already in memory. They give the same tensor as a file with the same content.

namespace tenfill {

/// What a column of ids is like, before all of it is read.
struct ColumnSample {
  std::string name;                ///< Empty for none.
  std::vector<std::string> texts;  ///< Its first ids; 200 are enough. They show which is the time.
  Ids kind = Ids::kAuto;           ///< kText for strings, and kValue for numbers and times.
};

/// Takes a table a column at a time, so that the caller needs no second copy of it. Every function
/// throws InputError, which counts rows from 0.
class TableBuilder {
 public:
  /// The options for the text of a file, `missing`, `columns` and `is_wide` do not apply. `time` is
  /// the name or the position of one column.
  TableBuilder(std::size_t rows, ReadOptions options, const std::vector<ColumnSample>& ids,
               const std::string& value_name = {});

  /// For columns without names, of which the last is the time unless the options name another.
  TableBuilder(std::size_t rows, ReadOptions options, std::size_t modes = 3);

  const Schema& schema() const { return rows_.schema; }

  /// Sets the values from row `first` on, before any ids. A row with NaN is left out. Queries need
  /// no values.
  void set_values(std::size_t first, std::span<const double> values);

  // Each mode's ids are set by one of the next four.

  /// Row n has the id `spellings[codes[n]]`, or none if its code is negative.
  void set_ids(std::size_t mode, std::span<const std::int64_t> codes,
               const std::vector<std::string>& spellings);

  /// Row n has the bytes from `starts[n]` up to `starts[n + 1]`, as in Arrow.
  void set_texts(std::size_t mode, std::span<const std::int64_t> starts, std::string_view bytes);

  void set_integers(std::size_t mode, std::span<const std::int64_t> ids);

  /// For a time that is binned. `clock` counts from 1970 on the clock as written. `utc` has the
  /// same moments in UTC, and is empty for times without a zone.
  void set_times(std::size_t mode, std::span<const std::int64_t> clock,
                 std::span<const std::int64_t> utc, std::int64_t ticks_per_second);

  /// Either may be called once, after the ids of all modes are set.
  Tensor take_tensor();
  Queries take_queries();

 private:
  template <class AddRow>
  void set_column(std::size_t mode, std::size_t rows, const AddRow& add_row);
  Tensor take_rows();

  ReadOptions options_;
  std::vector<Ids> kinds_;
  Tensor rows_;
  std::vector<bool> has_ids_;
};

/// A dense array with NaN in its missing cells, and the ids 0, 1 and so on. `read(i, cells)` writes
/// slice i of the first mode, in row-major order. Of the options, `missing`, `is_signed` and `time`
/// apply. Throws InputError.
Tensor tensor_of_array(const std::vector<std::size_t>& shape,
                       const std::function<void(std::size_t, std::span<double>)>& read,
                       const ReadOptions& options = {});

/// Makes a mode of such a tensor its time. The ticks count from 1970, and rise. Throws InputError.
void label_times(Tensor& tensor, std::size_t mode, std::span<const std::int64_t> ticks,
                 std::int64_t ticks_per_second);

}  // namespace tenfill
