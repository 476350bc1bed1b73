// The entry-wise path. A pass walks the entries grouped by the rows of one axis, whose sums stay in
// registers. An axis with few rows needs no pass of its own: it rides along with the longest
// axis's, in a private copy of its sums for each task.

#include <algorithm>

#include "cpu/grouped_entries.hpp"
#include "cpu/path.hpp"
#include "cpu/simd.hpp"

namespace tenfill::cpu {
namespace {

/// How many of the two shorter axes ride. Their sums must stay in the L2 cache, and clearing and
/// adding the copies must cost little beside the entries.
std::size_t rider_count(const Problem& problem) {
  constexpr std::size_t kCacheBytes = 256 << 10;
  constexpr std::size_t kEntriesPerRow = 4;
  const Geometry& geometry = problem.geometry;
  const std::size_t most_rows =
      std::min(kCacheBytes / (sums_stride(geometry) * sizeof(float)),
               problem.train.size() / task_count(problem.train.size()) / kEntriesPerRow);
  const auto axes = geometry.axes_by_length();
  if (geometry.shape[axes[2]] + geometry.shape[axes[1]] <= most_rows) return 2;
  return geometry.shape[axes[2]] <= most_rows ? 1 : 0;
}

/// Each task's copy of one riding axis's sums.
class RiderSums {
 public:
  RiderSums(const Geometry& geometry, std::size_t axis, std::size_t tasks)
      : first_row_(geometry.first_row(axis)),
        offset_(first_row_ * sums_stride(geometry)),
        size_(geometry.shape[axis] * sums_stride(geometry)),
        copies_(tasks * size_) {}

  Rider copy(std::size_t task, bool clear) {
    if (clear) std::fill_n(&copies_[task * size_], size_, 0.0F);
    return {&copies_[task * size_], first_row_};
  }

  void combine(float* sums, int threads) const {
    constexpr std::size_t kGrain = 2048;
    parallel_ranges(size_, kGrain, threads, [&](std::size_t begin, std::size_t end) {
      float* to = sums + offset_ + begin;
      std::fill_n(to, end - begin, 0.0F);
      for (std::size_t at = begin; at < copies_.size(); at += size_) {
        add(&copies_[at], to, end - begin);
      }
    });
  }

 private:
  std::size_t first_row_, offset_, size_;
  Buffer<float> copies_;
};

class EntryPath final : public SumsPath {
 public:
  EntryPath(const Problem& problem, int threads)
      : geometry_(problem.geometry),
        threads_(threads),
        valid_(problem, problem.valid, geometry_.axes_by_length()[0], /*in_slabs=*/true, threads) {
    const auto axes = geometry_.axes_by_length();
    const std::size_t riders = rider_count(problem);
    for (std::size_t n = 0; n < kAxes - riders; ++n) {
      passes_.emplace_back(problem, problem.train, axes[n], /*in_slabs=*/true, threads);
    }
    for (std::size_t n = 0; n < riders; ++n) {
      riders_.emplace_back(geometry_, axes[kAxes - 1 - n], passes_[0].tasks());
    }
  }

  Errors accumulate(const float* point, const Update& /*update*/, float* sums) override {
    for (const GroupedEntries& pass : passes_) {
      const std::size_t riders = &pass == passes_.data() ? riders_.size() : 0;
      for (std::size_t slab = 0; slab < pass.slabs(); ++slab) {
        parallel_for(pass.tasks(), threads_, [&](std::size_t task) {
          const auto rider = [&](std::size_t n) {
            return n < riders ? riders_[n].copy(task, /*clear=*/slab == 0) : Rider{};
          };
          accumulate_rows(geometry_, pass.range(slab, task), point, sums, rider(1), rider(0));
        });
      }
    }
    for (const RiderSums& rider : riders_) rider.combine(sums, threads_);
    return {};
  }

  Errors validation_errors(const float* point) override {
    const std::size_t tasks = valid_.tasks();
    return parallel_sum(valid_.slabs() * tasks, threads_, [&](std::size_t job) {
      return sum_errors(geometry_, valid_.range(job / tasks, job % tasks), point);
    });
  }

 private:
  Geometry geometry_;
  int threads_;
  GroupedEntries valid_;
  std::vector<GroupedEntries> passes_;
  std::vector<RiderSums> riders_;  ///< The shortest axis first.
};

}  // namespace

std::unique_ptr<SumsPath> make_entry_path(const Problem& problem, int threads) {
  return std::make_unique<EntryPath>(problem, threads);
}

Cost entry_path_cost(const Problem& problem) {
  constexpr double kSecondsPerColumn = 0.15e-9;
  const std::size_t riders = rider_count(problem);
  const std::size_t copies = (kAxes - riders) * problem.train.size() + problem.valid.size();
  const std::size_t visits = (2 * kAxes - riders) * problem.train.size() / 2;
  const std::size_t starts = 2 * problem.geometry.rows() + copies / kLeastSlabEntries;
  return {.bytes = static_cast<double>(copies * sizeof(Neighbours) + starts * sizeof(std::size_t)),
          .seconds = static_cast<double>(visits * problem.geometry.stride()) * kSecondsPerColumn};
}

}  // namespace tenfill::cpu
