#pragma once

#include <span>
#include <vector>

#include "model/member_predictor.hpp"

namespace tenfill {

/// The one way from a model to its predictions. Any number of threads may call it. The model must
/// outlive it.
class Predictor {
 public:
  /// Cells will be given as places in `labels`. Throws InputError.
  Predictor(const Model& model, const Labels& labels);

  /// Each value is finite, and within the model's bounds.
  void operator()(std::span<const Cell> cells, std::span<Prediction> predictions) const;

  /// Calls `use(the entry's place in the part, its prediction)` for those from `begin` to `end`.
  template <class Use>
  void for_entries(const TensorPart& part, std::size_t begin, std::size_t end,
                   const Use& use) const {
    std::array<Cell, kBatch> cells;
    std::array<Prediction, kBatch> predictions;
    for (; begin < end; begin += kBatch) {
      const std::size_t count = std::min(kBatch, end - begin);
      for (std::size_t n = 0; n < count; ++n) part.read_cell(part.entries[begin + n], cells[n]);
      (*this)({cells.data(), count}, predictions);
      for (std::size_t n = 0; n < count; ++n) use(begin + n, predictions[n]);
    }
  }

  /// From those labels to the model's ids. One that was never trained is unknown.
  const IdMap& to_model() const { return to_model_; }

 private:
  static constexpr std::size_t kBatch = MemberPredictor::kBatch;

  IdMap to_model_;
  std::vector<MemberPredictor> members_;
  double lowest_, highest_;
};

}  // namespace tenfill
