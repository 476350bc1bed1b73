#include "io/array_collector.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/labels.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

Cell cell_at(std::size_t place, const ArrayShape& shape, const ArrayShape& order) {
  Cell cell{};
  for (const std::size_t mode : order) {
    if (place == 0) break;
    cell[mode] = static_cast<std::uint32_t>(place % shape[mode]);
    place /= shape[mode];
  }
  return cell;
}

std::string cell_text(Cell cell, const ArrayShape& shape, std::size_t first_id) {
  for (std::uint32_t& id : cell) id += static_cast<std::uint32_t>(first_id);
  return fmt::format("[{}]", fmt::join(std::span(cell).first(shape.size()), ", "));
}

Schema schema_of_array(std::size_t axes, const ReadOptions& options) {
  if (!options.columns.empty() || options.bin_seconds != 0 || options.is_wide)
    throw Fault("has no columns to choose or to bin");
  Schema schema = {.is_timeless = options.time == "none"};
  if (options.time.empty() || schema.is_timeless) return schema;
  schema.time_mode = to_count(options.time).value_or(0) - 1;
  if (schema.time_mode >= axes)
    throw Fault(fmt::format("has no names, so ⟦time⟧ must be an axis from 1 to {}, or none", axes));
  return schema;
}

}  // namespace

ArrayCollector::ArrayCollector(const NpyHeader& header, const ReadOptions& options, Portion portion,
                               std::size_t first_id)
    : shape_(header.shape),
      order_(shape_.size()),
      first_id_(first_id),
      takes_the_end_(portion.number + 1 == portion.of),
      marks_(options.missing, /*is_float32=*/header.type.ends_with("f4")) {
  const std::size_t modes = options.like ? options.like->id_names.size() : shape_.size();
  if (shape_.empty() || shape_.size() > kMaxModes || shape_.size() != modes) {
    throw Fault(fmt::format("has the shape {}, but must have {} axes", shape_text(shape_),
                            options.like ? std::to_string(modes) : "1 to 8"));
  }
  for (const std::size_t size : shape_) {
    if (size > kMaxIds || __builtin_mul_overflow(left_, size, &left_))
      throw Fault(fmt::format("has the shape {}, which is too large", shape_text(shape_)));
  }
  records_.tensor.schema = schema_of_array(modes, options);
  std::iota(order_.begin(), order_.end(), std::size_t{0});
  if (!header.column_major) std::ranges::reverse(order_);
  const std::size_t cells = left_ / portion.of;
  place_ = cells * portion.number;
  left_ = takes_the_end_ ? left_ - place_ : cells;
  cell_ = cell_at(place_, shape_, order_);
}

inline void ArrayCollector::add_one(double number) {
  if (std::isnan(number) || (marks_.any() && marks_.matches(number))) {
    ++records_.tensor.missing;
  } else if (const std::optional<float> value = to_value(number)) {
    append_cell(records_.tensor, shape_.size(), cell_, *value);
    records_.lowest.note(*value, place_);
  } else {
    throw Fault(fmt::format("has the value {} at {}, which is not finite as a float32", number,
                            cell_text(cell_, shape_, first_id_)));
  }
}

void ArrayCollector::add(std::span<const double> numbers) {
  if (numbers.size() > left_ && takes_the_end_) throw Fault("has more values than its shape");
  numbers = numbers.first(std::min(left_, numbers.size()));
  left_ -= numbers.size();
  for (const double number : numbers) {
    add_one(number);
    ++place_;
    for (const std::size_t mode : order_) {
      if (++cell_[mode] < shape_[mode]) break;
      cell_[mode] = 0;
    }
  }
}

Records ArrayCollector::finish() {
  if (left_ > 0) throw Fault("is cut off");
  // An axis of length 0 leaves no cells, however long the others claim to be.
  for (const std::size_t size : shape_) {
    records_.tensor.labels.push_back(
        numbered_labels(first_id_, std::ranges::min(shape_) > 0 ? size : 0));
  }
  records_.mark_counts = marks_.counts();
  records_.refuse = [shape = shape_, order = order_, first_id = first_id_](
                        std::size_t place, const std::string& cause) {
    throw Fault(fmt::format("at {} of the array, the value {}",
                            cell_text(cell_at(place, shape, order), shape, first_id), cause));
  };
  return std::move(records_);
}

}  // namespace tenfill
