#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/labels.hpp"
#include "fit/fit.hpp"
#include "report/json.hpp"

namespace tenfill {

/// A fit that starts from an earlier model.
class Continuation {
 public:
  /// Gives `tensor` the model's labels too. The model must outlive this. Throws InputError.
  Continuation(const Model& model, Tensor& tensor, int threads);

  const Model& model() const { return model_; }

  /// For each mode, the rows that the model has not trained.
  const std::array<std::vector<bool>, kAxes>& new_rows() const { return new_rows_; }

  /// For when the tensor has been left fewer labels.
  void match(const Labels& labels);

  /// The settings for a short fit near the model. They leave nothing open.
  TrainOptions adapt(TrainOptions options, bool has_validation) const;

  /// Gives the problem the model's ranks, and freezes each row for which the problem has under half
  /// the entries that trained it. Fitting it to those few would lose what the others taught.
  TrainReport::Continuation prepare(Problem& problem) const;

  /// Overwrites a random start with the model's rows, and their mean for new ones.
  void take_over(const Problem& problem, Start& start, int threads) const;

  /// Gives the frozen rows of `model` their exact earlier values and counts.
  void restore_frozen(const Problem& problem, Model& model) const;

 private:
  /// Calls `visit(mode, row in the mode, row in the model)` for each row that the model trained.
  template <class Visit>
  void for_old_rows(const Visit& visit) const;

  std::uint32_t old_count(std::size_t mode, std::size_t old_row) const;

  const Model& model_;
  StoredFit stored_;
  Shape new_ids_{};
  RowMap to_model_;
  std::array<std::vector<bool>, kAxes> new_rows_;
};

}  // namespace tenfill
