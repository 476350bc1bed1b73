#pragma once

#include <algorithm>

#include "cpu/simd.hpp"

namespace tenfill::cpu {

/// What the CPU's back ends share: parameter sets in host memory, and one trial at a time, each on
/// all threads.
class HostBackend : public Backend {
 public:
  HostBackend(const Geometry& geometry, int threads) : geometry_(geometry), threads_(threads) {}

  std::unique_ptr<Parameters> allocate() final {
    return std::make_unique<Values>(geometry_.size());
  }

  void upload(std::span<const float> values, Parameters& to) final {
    copy(values.data(), values_of(to));
  }

  Buffer<float> download(const Parameters& from) final {
    Buffer<float> values(geometry_.size());
    copy(values_of(from), values.data());
    return values;
  }

  bool overlaps_trials() const final { return false; }

  std::vector<Outcome> run(std::span<const Trial> trials) final {
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials) outcomes.push_back(run_trial(trial));
    return outcomes;
  }

 protected:
  static constexpr std::size_t kGrain = 1 << 14;

  static const float* values_of(const Parameters& set) {
    return static_cast<const Values&>(set).values.data();
  }
  static float* values_of(Parameters& set) { return static_cast<Values&>(set).values.data(); }

  /// Writes the look-ahead point to `step.next`.
  float* look_ahead(const Step& step) const {
    const float* current = values_of(*step.current);
    const float* previous = values_of(*step.previous);
    float* point = values_of(*step.next);
    parallel_ranges(geometry_.size(), kGrain, threads_, [&](std::size_t begin, std::size_t end) {
      cpu::extrapolate(current + begin, previous + begin, point + begin, end - begin, step.update,
                       geometry_.lowest());
    });
    return point;
  }

  Geometry geometry_;
  int threads_;

 private:
  struct Values : Parameters {
    explicit Values(std::size_t size) : values(size) {}
    Buffer<float> values;
  };

  void copy(const float* from, float* to) const {
    parallel_ranges(geometry_.size(), 32 * kGrain, threads_,
                    [&](std::size_t begin, std::size_t end) {
                      std::copy(from + begin, from + end, to + begin);
                    });
  }

  virtual Outcome run_trial(const Trial& trial) = 0;
};

std::unique_ptr<Backend> make_alternating_backend(const Problem& problem, Path path, int threads);

}  // namespace tenfill::cpu
