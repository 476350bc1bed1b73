#pragma once

#include <memory>

#include "cuda/path.hpp"

namespace tenfill::cuda {

/// The validation errors of any model, entry by entry.
class RowScorer {
 public:
  RowScorer(const Problem& problem, const Stream& stream);

  /// The sums that add up to the errors.
  std::size_t error_parts() const;

  void operator()(const Stream& stream, const float* point, Errors* parts) const;

 private:
  struct Entries;

  Columns columns_;
  std::shared_ptr<const Entries> entries_;
};

/// A path that leaves validation to a RowScorer.
class RowScoredPath : public SumsPath {
 public:
  RowScoredPath(const Problem& problem, const Stream& stream) : score_(problem, stream) {}

  void score(std::size_t /*lane*/, const Stream& stream, const float* point,
             Errors* parts) const final {
    score_(stream, point, parts);
  }

  std::size_t validation_parts() const final { return score_.error_parts(); }

 private:
  RowScorer score_;
};

}  // namespace tenfill::cuda
