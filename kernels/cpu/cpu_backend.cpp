#include "cpu/cpu_backend.hpp"

#include <hwy/targets.h>

#include <algorithm>

#include "cpu/host_backend.hpp"
#include "cpu/path.hpp"

namespace tenfill::cpu {
namespace {

std::unique_ptr<SumsPath> make_path(const Problem& problem, Path path, int threads) {
  if (path == Path::kTables)
    return (problem.is_plain() ? make_table_path : make_cube_path)(problem, threads);
  return (problem.is_plain() ? make_entry_path : make_row_path)(problem, threads);
}

/// Steps that move all parameters at once.
class CpuBackend final : public HostBackend, Passes {
 public:
  CpuBackend(const Problem& problem, Path path, int threads)
      : HostBackend(problem.geometry, threads),
        counts_(problem.moving_counts()),
        shard_(problem.shard),
        own_terms_(problem),
        is_plain_(problem.is_plain()),
        has_validation_(!problem.valid.empty()),
        path_(make_path(problem, path, threads)),
        sums_(geometry_.rows() * sums_stride(geometry_), 0.0F) {}

 private:
  Outcome run_trial(const Trial& trial) override {
    run_passes(*this, trial);
    return outcome_;
  }

  void extrapolate(const Step& step) override {
    point_ = step.update.momentum == 0 ? values_of(*step.current) : look_ahead(step);
  }

  void accumulate(const Step& step) override {
    outcome_.train = path_->accumulate(point_, step.update, sums_.data());
  }

  void sum_over_team() override {
    const std::size_t size = sums_stride(geometry_);
    for (const RowSpan rows : shard_.shared_rows(geometry_))
      shard_.team().sum(std::span(sums_).subspan(rows.first * size, rows.count * size));
  }

  void apply(const Step& step) override {
    const RowSpan counted = own_terms_.rows;
    apply_to({0, counted.first}, step);
    const double error = apply_to(counted, step);
    apply_to({counted.end(), geometry_.rows() - counted.end()}, step);
    if (is_plain_) outcome_.train.squared = own_terms_.sum_of_squares + error;
    point_ = values_of(*step.next);
  }

  double apply_to(RowSpan rows, const Step& step) {
    const std::size_t stride = geometry_.stride();
    const std::size_t grain = kGrain / stride;
    float* next = values_of(*step.next);
    return parallel_sum(divide_up(rows.count, grain), threads_, [&](auto task) {
      const std::size_t row = rows.first + task * grain;
      return cpu::apply(geometry_, {&counts_[row], std::min(grain, rows.end() - row)},
                        point_ + row * stride, &sums_[row * sums_stride(geometry_)],
                        next + row * stride, step.update);
    });
  }

  void score() override {
    if (has_validation_) outcome_.valid = path_->validation_errors(point_);
  }

  std::vector<std::uint32_t> counts_;
  Shard shard_;
  OwnErrorTerms own_terms_;
  bool is_plain_, has_validation_;
  std::unique_ptr<SumsPath> path_;
  Buffer<float> sums_;
  const float* point_ = nullptr;  ///< The look-ahead point, and after `apply` the result.
  Outcome outcome_;
};

}  // namespace

Plan plan(const Problem& problem, Path path, std::size_t sets, double memory) {
  constexpr double kSecondsPerParameter = 1e-9;
  path = settle_path(problem, path);
  // The tops and the bottoms take two sets, and an alternating step's uncertainties one.
  const std::size_t scratch_sets =
      (problem.alternating ? 1 : 0) + (!problem.alternating || path == Path::kTables ? 2 : 0);
  const auto parameters = static_cast<double>(problem.geometry.size());
  const Cost common = {parameters * static_cast<double>((sets + scratch_sets) * sizeof(float)),
                       parameters * kSecondsPerParameter};
  const bool plain = problem.is_plain();
  return choose_plan(path, common + (plain ? table_path_cost : cube_path_cost)(problem),
                     common + (plain ? entry_path_cost : row_path_cost)(problem), memory);
}

std::unique_ptr<Backend> make_backend(const Problem& problem, Path path, int threads) {
  if (problem.alternating) return make_alternating_backend(problem, path, threads);
  return std::make_unique<CpuBackend>(problem, path, threads);
}

std::string instruction_set() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace tenfill::cpu
