#include "cuda/cuda_backend.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "cuda/device_backend.hpp"
#include "cuda/path.hpp"
#include "cuda/staging.hpp"

namespace tenfill::cuda {
namespace {

std::unique_ptr<SumsPath> make_path(const Problem& problem, Path path, std::size_t lanes,
                                    const Stream& stream) {
  if (path == Path::kTables)
    return (problem.is_plain() ? make_table_path : make_cube_path)(problem, lanes, stream);
  return (problem.is_plain() ? make_entry_path : make_row_path)(problem, lanes, stream);
}

/// What all lanes read.
struct Shared {
  Geometry geometry;
  Shard shard;
  OwnErrorTerms own_terms;
  DeviceArray<std::uint32_t> counts;
  std::unique_ptr<SumsPath> path;
};

/// A stream that runs one trial at a time. The whole trial is one graph, from the copy of its steps
/// to the copy of its errors, and there is one graph for each number of steps. A graph cannot wait
/// for a team, so there each pass is queued by itself.
class Lane final : Passes {
 public:
  Lane(const Shared& shared, std::size_t number)
      : shared_(shared),
        number_(number),
        point_(stream_.zeros<float>(shared.geometry.size())),
        sums_(2 * shared.geometry.size()),
        update_parts_(training_error_parts(shared.geometry)),
        train_parts_(shared.path->training_parts()),
        valid_parts_(shared.path->validation_parts()) {}

  void start(const Trial& trial) {
    if (trial.size() > kMostSteps) throw std::length_error("a trial has too many steps");
    std::ranges::transform(trial, host_steps_.data(), DeviceBackend::on_device);
    const auto queue_trial = [&] {
      stream_.copy(host_steps_.data(), steps_.data(), trial.size(), cudaMemcpyHostToDevice);
      step_ = steps_.data();
      run_passes(*this, trial);
      sum_errors(is_plain() ? update_parts_ : train_parts_, valid_parts_, errors_.data(), stream_);
      stream_.copy(errors_.data(), host_errors_.data(), errors_.size(), cudaMemcpyDeviceToHost);
    };
    if (shared_.shard.is_whole()) {
      graphs_[trial.size()].run(stream_, queue_trial);
    } else {
      queue_trial();
    }
  }

  Outcome finish() const {
    stream_.wait();
    Outcome outcome = {host_errors_.data()[0], host_errors_.data()[1]};
    if (is_plain()) outcome.train.squared += shared_.own_terms.sum_of_squares;
    return outcome;
  }

 private:
  static constexpr std::size_t kMostSteps = 64;

  bool is_plain() const { return train_parts_.size() == 0; }

  void extrapolate(const Step& /*step*/) override {
    cuda::extrapolate(shared_.geometry, step_, point_.data(), stream_);
  }

  void accumulate(const Step& /*step*/) override {
    shared_.path->accumulate(number_, stream_, step_, point_.data(), sums_.data(),
                             train_parts_.data());
  }

  void sum_over_team() override {
    const std::size_t size = 2 * shared_.geometry.stride();
    for (const RowSpan rows : shared_.shard.shared_rows(shared_.geometry)) {
      staging_.sum(shared_.shard.team(), sums_.data() + rows.first * size, rows.count * size,
                   stream_);
    }
  }

  void apply(const Step& /*step*/) override {
    cuda::apply(shared_.geometry, step_++, shared_.counts.data(), sums_.data(), point_.data(),
                shared_.own_terms.rows, update_parts_.data(), stream_);
  }

  void score() override {
    shared_.path->score(number_, stream_, point_.data(), valid_parts_.data());
  }

  const Shared& shared_;
  std::size_t number_;
  Stream stream_;
  DeviceArray<float> point_, sums_;
  DeviceArray<Errors> update_parts_, train_parts_, valid_parts_;
  PinnedArray<DeviceStep> host_steps_{kMostSteps};
  DeviceArray<DeviceStep> steps_ = stream_.zeros<DeviceStep>(kMostSteps);
  const DeviceStep* step_ = nullptr;  ///< The one being recorded.
  DeviceArray<Errors> errors_{2};
  PinnedArray<Errors> host_errors_{2};
  std::map<std::size_t, Graph> graphs_;
  Staging staging_;
};

/// Steps that move all parameters at once.
class CudaBackend final : public DeviceBackend {
 public:
  CudaBackend(const Problem& problem, Path path, std::size_t streams)
      : DeviceBackend(problem.geometry),
        shared_{problem.geometry, problem.shard, OwnErrorTerms(problem),
                stream_.upload<std::uint32_t>(problem.moving_counts()),
                make_path(problem, path, streams, stream_)} {
    stream_.wait();
    for (std::size_t lane = 0; lane < streams; ++lane) lanes_.emplace_back(shared_, lane);
  }

  bool overlaps_trials() const override { return true; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes;
    for (std::size_t first = 0; first < trials.size(); first += lanes_.size()) {
      const std::size_t count = std::min(lanes_.size(), trials.size() - first);
      for (std::size_t lane = 0; lane < count; ++lane) lanes_[lane].start(trials[first + lane]);
      for (std::size_t lane = 0; lane < count; ++lane) outcomes.push_back(lanes_[lane].finish());
    }
    return outcomes;
  }

 private:
  Shared shared_;
  std::vector<Lane> lanes_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Problem& problem, Path path, int device,
                                      std::size_t streams, std::size_t sets) {
  select_device(device);
  std::unique_ptr<DeviceBackend> backend =
      problem.alternating ? make_alternating_backend(problem, path)
                          : std::make_unique<CudaBackend>(problem, path, streams);
  backend->reserve(sets);
  return backend;
}

}  // namespace tenfill::cuda
