#pragma once

#include <optional>

#include "correction/batch_maker.hpp"
#include "correction/covariance.hpp"

namespace tenfill {

/// Makes the proposals for any cells, from the observed values and the base. It takes time in
/// proportion to the cells that are asked for, and to the panels that they lie in.
class Corrector {
 public:
  /// The values must have the layout's keys. All three must outlive it.
  Corrector(const Layout& layout, const SeriesValues& observed, const Base& base, int threads);

  /// Several threads may call `use` at once. Each query is in one batch.
  void for_batches(const SeriesQueries& queries, int threads, const Batch::Use& use) const;

 private:
  void add_in_parallel(const Sheet& sheet, const SeriesQueries& queries,
                       std::span<const SeriesRange> series, int threads,
                       const Batch::Use& use) const;

  const Layout& layout_;
  const SeriesValues& observed_;
  const Base& base_;
  Normals normals_;
  float typical_ = 1;
  std::optional<Sheet> whole_;  ///< All panels, if they are few.
};

}  // namespace tenfill
