#include <optional>

#include "cpu/dense_solver.hpp"
#include "cpu/host_backend.hpp"
#include "cpu/row_passes.hpp"

namespace tenfill::cpu {
namespace {

class AlternatingBackend final : public HostBackend, AlternatingPasses {
 public:
  AlternatingBackend(const Problem& problem, Path path, int threads)
      : HostBackend(problem.geometry, threads),
        counts_(moment_counts(problem)),
        score_(problem, threads),
        uncertainties_(geometry_.size(), 0.0F) {
    if (path == Path::kEntries) {
      rows_.emplace(problem, threads);
      return;
    }
    const auto split = shared_layout<RowsByDensity>(problem);
    dense_.emplace(problem, split->dense_counts(), threads);
    if (const auto sparse = split->sparse_part(problem)) rows_.emplace(*sparse, threads);
  }

 private:
  Outcome run_trial(const Trial& trial) override {
    run_passes(*this, trial, geometry_);
    return outcome_;
  }

  void extrapolate(const Step& step) override { point_ = look_ahead(step); }

  void solve(const Step& step, const Window& window) override {
    const WindowTarget target = {geometry_,
                                 step,
                                 window,
                                 point_,
                                 uncertainties_.data(),
                                 step.centres != nullptr ? values_of(*step.centres) : nullptr};
    if (dense_) outcome_.train = dense_->solve(target);
    if (!rows_) return;
    const Errors errors = rows_->solve(target);
    if (!dense_) outcome_.train = errors;
  }

  void measure(const Step& step) override {
    constexpr std::size_t kTaskRows = 2048;
    constexpr std::size_t kChunkRows = 128;
    const std::size_t stride = geometry_.stride();
    outcome_.moments.assign(kAxes * stride, {});
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const std::size_t first = geometry_.first_row(axis);
      std::vector<Moments> parts(divide_up(geometry_.shape[axis], kTaskRows) * stride);
      parallel_ranges(geometry_.shape[axis], kTaskRows, threads_, [&](auto begin, auto end) {
        for (std::size_t row = first + begin; row < first + end; row += kChunkRows) {
          add_moments(stride, {&counts_[row], std::min(kChunkRows, first + end - row)},
                      &step.priors[axis * stride], point_ + row * stride,
                      &uncertainties_[row * stride], &parts[begin / kTaskRows * stride]);
        }
      });
      for (std::size_t at = 0; at < parts.size(); ++at) {
        outcome_.moments[axis * stride + at % stride] += parts[at];
      }
    }
  }

  void average(const Step& step) override {
    const Update backwards = {Extrapolation::kProjected, step.draw.share - 1};
    point_ = look_ahead({step.next, step.previous, step.mean, backwards});
  }

  void score() override { outcome_.valid = score_(point_); }

  std::vector<float> counts_;
  std::optional<DenseSolver> dense_;
  std::optional<RowPasses> rows_;
  RowScorer score_;
  Buffer<float> uncertainties_;
  float* point_ = nullptr;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Backend> make_alternating_backend(const Problem& problem, Path path, int threads) {
  return std::make_unique<AlternatingBackend>(problem, path, threads);
}

}  // namespace tenfill::cpu
