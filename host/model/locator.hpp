#pragma once

#include <span>
#include <vector>

#include "model/member_rows.hpp"
#include "model/vocabulary.hpp"

namespace tenfill {

/// Some cells, in a model's terms.
struct LocatedCells {
  static constexpr std::size_t kMost = 128;

  std::size_t count = 0;
  std::array<Cell, kMost> cells;  ///< An id that was never trained is kUnknownRow.
  std::array<std::uint32_t, kMost> ticks;
  /// For a time between two ticks, or between two days, how far it is from the first.
  std::array<float, kMost> fractions;
  std::array<bool, kMost> is_known;
  std::array<bool, kMost> has_known_series;
};

/// Takes cells that are given as places in some labels to a model's ids and ticks.
class Locator {
 public:
  /// `order` is the model's timeline, or what stands in for it. Throws InputError.
  Locator(const Model& model, const Labels& labels, const std::optional<Timeline>& order)
      : Locator(model, Vocabulary(model), labels, order) {}
  Locator(const Model& model, const Vocabulary& vocabulary, const Labels& labels,
          const std::optional<Timeline>& order);

  /// Rewrites the cells, and sets all else.
  void operator()(LocatedCells& located) const;

  const IdMap& to_model() const { return to_model_; }

  /// The latest tick among the labels of the mode of time; 0 if none has one.
  std::uint32_t last_tick(std::size_t mode) const;

  /// The ticks that a fraction of 1 would add.
  std::uint32_t step() const { return step_; }

 private:
  /// What the label of a time, or of a slot, adds to a cell's tick.
  struct Term {
    std::uint32_t tick = kNoTick;
    float fraction = 0;
  };

  std::vector<Term> terms_of(const Vocabulary* of_real_time, const Labels& labels,
                             const Timeline& order, std::size_t mode) const;

  IdMap to_model_;
  std::vector<std::vector<Term>> terms_;  ///< For each mode; empty but for those of time.
  std::uint32_t step_ = 1;
  bool has_order_;
};

}  // namespace tenfill
