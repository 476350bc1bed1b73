#include <optional>

#include "cuda/dense_solver.cuh"
#include "cuda/device_backend.hpp"
#include "cuda/measurer.hpp"
#include "cuda/row_passes.cuh"
#include "cuda/row_scorer.hpp"

namespace tenfill::cuda {
namespace {

/// A whole step is one graph, from the copy of its priors to the copy of its moments, unless it
/// has to wait for a team.
class AlternatingBackend final : public DeviceBackend, AlternatingPasses {
 public:
  AlternatingBackend(const Problem& problem, Path path)
      : DeviceBackend(problem.geometry),
        geometry_(problem.geometry),
        is_whole_(problem.shard.is_whole()),
        measurer_(problem, stream_),
        score_(problem, stream_) {
    if (path == Path::kEntries) {
      train_parts_ = DeviceArray<Errors>(rows_.emplace(problem, 1, stream_).error_parts());
    } else {
      const auto split = shared_layout<RowsByDensity>(problem);
      train_parts_ = DeviceArray<Errors>(
          dense_.emplace(problem, split->dense_counts(), stream_).error_parts());
      if (const auto sparse = split->sparse_part(problem)) rows_.emplace(*sparse, 1, stream_);
    }
    stream_.wait();
  }

  bool overlaps_trials() const override { return false; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials) {
      *host_step_.data() = on_device(trial.front());
      std::ranges::copy(trial.front().priors, host_priors_.data());
      if (is_whole_) {
        graph_.run(stream_, [&] { queue(trial); });
      } else {
        queue(trial);
      }
      stream_.wait();
      outcomes.push_back({host_errors_.data()[0],
                          host_errors_.data()[1],
                          {host_moments_.data(), host_moments_.data() + columns_}});
    }
    return outcomes;
  }

 private:
  void queue(const Trial& trial) {
    stream_.copy(host_step_.data(), step_.data(), 1, cudaMemcpyHostToDevice);
    stream_.copy(host_priors_.data(), priors_.data(), columns_, cudaMemcpyHostToDevice);
    run_passes(*this, trial, geometry_);
    sum_errors(train_parts_, valid_parts_, errors_.data(), stream_);
    stream_.copy(errors_.data(), host_errors_.data(), errors_.size(), cudaMemcpyDeviceToHost);
    stream_.copy(moments_.data(), host_moments_.data(), columns_, cudaMemcpyDeviceToHost);
  }

  void extrapolate(const Step& /*step*/) override {
    cuda::extrapolate(geometry_, step_.data(), point_.data(), stream_);
  }

  void solve(const Step& /*step*/, const Window& window) override {
    const WindowTarget target(geometry_, window, step_.data(), priors_.data(), point_.data(),
                              uncertainties_.data());
    if (dense_) dense_->solve(stream_, window.axis, target, train_parts_.data());
    if (!rows_) return;
    rows_->solve(stream_, step_.data(), window, target,
                 window.last && !dense_ ? train_parts_.data() : nullptr);
  }

  void measure(const Step& /*step*/) override {
    measurer_(stream_, step_.data(), priors_.data(), point_.data(), uncertainties_.data(),
              moments_.data());
  }

  void average(const Step& /*step*/) override {
    cuda::average(geometry_, step_.data(), point_.data(), stream_);
  }

  void score() override { score_(stream_, point_.data(), valid_parts_.data()); }

  Geometry geometry_;
  bool is_whole_;
  std::size_t columns_ = kAxes * geometry_.stride();  ///< Of all axes.
  Measurer measurer_;
  RowScorer score_;
  std::optional<DenseSolver> dense_;
  std::optional<RowPasses> rows_;
  DeviceArray<float> point_{geometry_.size()};
  DeviceArray<float> uncertainties_ = stream_.zeros<float>(geometry_.size());
  DeviceArray<Errors> train_parts_, valid_parts_{score_.error_parts()}, errors_{2};
  DeviceArray<Moments> moments_{columns_};
  DeviceArray<DeviceStep> step_{1};
  DeviceArray<Prior> priors_{columns_};
  PinnedArray<DeviceStep> host_step_{1};
  PinnedArray<Prior> host_priors_{columns_};
  PinnedArray<Errors> host_errors_{2};
  PinnedArray<Moments> host_moments_{columns_};
  Graph graph_;
};

}  // namespace

std::unique_ptr<DeviceBackend> make_alternating_backend(const Problem& problem, Path path) {
  return std::make_unique<AlternatingBackend>(problem, path);
}

double alternating_bytes(const Geometry& geometry) {
  const std::size_t stride = geometry.stride();
  return static_cast<double>(Measurer::bytes(geometry) +
                             (geometry.size() + 2 * stride * stride) * sizeof(float));
}

}  // namespace tenfill::cuda
