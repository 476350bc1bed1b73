#pragma once

#include "correction/batch_maker.hpp"
#include "correction/covariance.hpp"
#include "correction/panels.hpp"
#include "runtime/lazy.hpp"

namespace tenfill {

/// Makes the proposals for any cells, from the observed values and the base. It takes time in
/// proportion to the cells that are asked for, and to the panels that they lie in.
class Corrector {
 public:
  /// The values must have the layout's keys. In a team, they must include those of
  /// `borrow_panels`. The last three must outlive it.
  Corrector(const Context& context, const Layout& layout, const SeriesValues& observed,
            const Base& base);

  /// Several threads may call `use` at once. Each query is in one batch, and may be in a second if
  /// a device fails. With a gate, `use` must need only what that makes of a batch. It ignores the
  /// team.
  void for_batches(const SeriesQueries& queries, const Context& context, const Batch::Use& use,
                   const Gate* gate = nullptr) const;

 private:
  /// Returns whether the device did the work.
  bool try_device(const SeriesQueries& queries, const Panels& panels, const Context& context,
                  const Batch::Use& use, const Gate* gate) const;
  void on_cpu(const SeriesQueries& queries, const Panels& panels, int threads,
              const Batch::Use& use) const;
  void add_in_parallel(const Sheet& sheet, const SeriesQueries& queries,
                       std::span<const SeriesRange> series, int threads,
                       const Batch::Use& use) const;

  const Layout& layout_;
  const SeriesValues& observed_;
  const Base& base_;
  Normals normals_;
  float typical_ = 1;
  /// If the panels are few, they are all kept. They move on to be crossed when the CPU needs them.
  bool keeps_all_ = false;
  mutable Sheet loaded_;
  Lazy<Sheet> crossed_;
};

}  // namespace tenfill
