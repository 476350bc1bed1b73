#pragma once

// From the spellings in a column to its labels. Only the whole column shows what 01/02/2011 means,
// so spellings are collected first, and each distinct one is interpreted once.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "data/clock.hpp"
#include "data/id_table.hpp"
#include "data/words.hpp"
#include "io/fault.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {

struct IdRules {
  /// For a mode of a table that is read with these options, and so far has this schema.
  IdRules(const ReadOptions& options, const Schema& schema, std::size_t mode);

  bool is_binned() const { return clock.bin_seconds() != 0; }

  bool is_time;  ///< Whether its dates are rewritten.
  Clock clock;
  DateOrder dates;           ///< As demanded.
  DateOrder fallback_dates;  ///< For a column that does not show its order.
  DateOrder numbers;         ///< For a binned number that may be compact or Unix time.
  Ids ids;                   ///< As demanded.
  Ids kind = Ids::kAuto;     ///< What the column's quotes or its type show.
  bool is_new;               ///< Whether it makes a model's ids, and is not matched with some.
  char decimal_mark = '.';
  int threads;
};

/// A Fault whose line will be known once the chunks before it are counted.
class PlacedFault : public Fault {
 public:
  PlacedFault(Place where, const std::string& cause) : Fault(cause), place(where) {}

  Place place;
};

/// Numbers the spellings of one column, on one thread. Its functions throw Fault.
///
/// A time whose meaning is plain is kept as an integer: kTimeKeys plus its seconds, or those of its
/// bin. So the spellings of a binned column follow the number of bins, and not of rows.
class IdCollector {
 public:
  /// Far below 0, where the integers that are ids begin.
  static constexpr std::int64_t kTimeKeys = INT64_MIN / 2;

  /// The rules must outlive it.
  explicit IdCollector(const IdRules& rules)
      : rules_(rules), is_binned_(rules.is_binned()), clock_(rules.clock) {}

  /// Sets `number` as `IdTable::number_later` does.
  void add(std::string_view field, Place place, std::uint32_t& number) {
    const bool is_name =
        !is_binned_ && !field.empty() && !is_digit(field.front()) && field.size() <= kMaxIdBytes;
    is_name ? table_.number_later(field, place, number) : add_any(field, place, number);
  }

  /// The same for an integer of at most 18 digits, or one that is a binned time.
  std::uint32_t add(std::int64_t id) { return is_binned_ ? add_time(id) : table_.number(id); }

  /// For a column of times.
  std::uint32_t add(const Moment& moment) {
    const std::int64_t key = kTimeKeys + clock_(moment);
    if (key != last_key_) last_number_ = table_.number(last_key_ = key);
    return last_number_;
  }

  IdTable& table() { return table_; }
  const Clock& clock() const { return clock_; }

 private:
  void add_any(std::string_view field, Place place, std::uint32_t& number);
  std::uint32_t add_time(std::int64_t number);
  std::uint32_t add_time(std::string_view field, Place place);

  const IdRules& rules_;
  bool is_binned_;
  Clock clock_;
  IdTable table_;
  std::string last_text_;  ///< Of a time that is not binned. A log repeats it for many rows.
  std::int64_t last_key_ = 0;
  std::uint32_t last_number_ = 0;
};

struct ColumnLabels : IdTable::Sorted {
  DateOrder dates = DateOrder::kAuto;  ///< The order that was needed, if any.
  Ids kind = Ids::kAuto;
  bool has_local_days = false;
  std::string caution;
};

/// `rows` maps the numbers of the spellings to the labels. `where` words a place for a message.
/// Throws PlacedFault.
ColumnLabels to_labels(const IdTable& spellings, const IdRules& rules,
                       const std::function<std::string(Place)>& where);

/// Moves a column's labels into the tensor, and notes what they showed.
void set_labels(ColumnLabels column, std::size_t mode, Tensor& tensor);

}  // namespace tenfill
