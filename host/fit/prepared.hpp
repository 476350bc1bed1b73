#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "fit/parameters.hpp"
#include "fit/parts.hpp"

namespace tenfill {

/// A flag for each row of each axis.
using RowFlags = std::array<std::vector<bool>, kAxes>;

/// How entries are put before the engine.
struct Presentation {
  View view;
  bool drops_wild_values = false;
  RowFlags frozen;  ///< The rows that must stay as they are; empty for none.
};

/// What the parameters of an earlier fit are tied to, for a fit that is to take them over.
struct Footing {
  Shard shard;
  double unit = 1;
};

/// Entries as the engine takes them: indexed by the rows of a view that this rank has, and with the
/// view's values.
///
/// Where that changes nothing but the numbers of a team's cut rows, a copy would only cost memory.
/// The entries are then borrowed, and nothing else may read them while this exists.
class Prepared {
 public:
  /// For the training and validation entries.
  Prepared(const Context& context, const Parts& parts, const Presentation& presentation,
           std::uint64_t seed);

  /// For all entries of the tensor, with none to validate.
  Prepared(const Context& context, const Parts& parts, const Presentation& presentation,
           const Footing& footing);

  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  ~Prepared();

  /// The data alone; `with_recipe` adds the model and the method.
  const Problem& problem() const { return problem_; }

  const RowSeeds& seeds() const { return seeds_; }

  /// Those that were left out, as the tensor has them.
  const std::vector<Entry>& wild() const { return wild_; }

  /// The place of one of this rank's rows among all rows of its axis.
  std::size_t whole_row(std::size_t axis, std::size_t row) const {
    return axis == problem_.shard.axis() ? places_[row] : row;
  }

  /// This rank's rows of an axis, without a spare one.
  std::size_t own_rows(std::size_t axis) const {
    return axis == problem_.shard.axis() ? places_.size() : problem_.geometry.shape[axis];
  }

 private:
  void take_training(const Context& context, const Parts& parts, std::span<Entry> entries,
                     const Presentation& presentation, std::optional<Shard> shard);
  void take_validation(const Context& context, Buffer<Entry> viewed);

  std::span<Entry> borrowed_;
  Buffer<Entry> train_, valid_;
  std::vector<std::uint32_t> places_;  ///< Of this rank's rows of the cut axis.
  std::vector<Entry> wild_;
  RowSeeds seeds_;
  Problem problem_;
};

}  // namespace tenfill
