#include "fit/continuation.hpp"

#include <algorithm>
#include <cmath>

#include "fit/options.hpp"
#include "fit/parameters.hpp"
#include "model/predictor.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

Continuation::Continuation(const Model& model, Tensor& tensor, int threads)
    : model_(model), stored_(stored_fit(model.meta)) {
  check_sizes(model);
  Schema& schema = tensor.schema;
  if (schema.bin_seconds != model.schema.bin_seconds) {
    throw InputError("the data must be binned as the model was; leave out ⟦bin⟧");
  }
  if (schema.columns == Schema().columns) schema.columns = model.schema.columns;
  if (schema.dates == DateOrder::kAuto) schema.dates = model.schema.dates;

  Labels all;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    std::vector<std::string> old = model.labels[mode];
    if (!std::ranges::is_sorted(old, label_less)) std::ranges::sort(old, label_less);
    std::ranges::set_union(old, tensor.labels[mode], std::back_inserter(all[mode]), label_less);
  }
  if (schema.bin_seconds != 0) all.back() = all_bins(all.back(), schema.bin_seconds);
  widen(tensor, std::move(all), threads);

  match(tensor.labels);
  for (std::size_t mode = 0; mode < kAxes; ++mode)
    new_ids_[mode] = std::ranges::count(to_model_.rows[mode], kUnknownRow);
}

void Continuation::match(const Labels& labels) {
  to_model_ = match_labels(labels, model_.labels);
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    new_rows_[mode].clear();
    for (const std::uint32_t row : to_model_.rows[mode]) {
      new_rows_[mode].push_back(row == kUnknownRow || !model_.is_trained(mode, row));
    }
  }
}

template <class Visit>
void Continuation::for_old_rows(const Visit& visit) const {
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    for (std::size_t row = 0; row < new_rows_[mode].size(); ++row) {
      if (!new_rows_[mode][row]) visit(mode, row, to_model_.rows[mode][row]);
    }
  }
}

std::uint32_t Continuation::old_count(std::size_t mode, std::size_t old_row) const {
  return model_.counts[mode].empty() ? 1 : model_.counts[mode][old_row];
}

TrainOptions Continuation::adapt(TrainOptions options, bool has_validation) const {
  // Without validation, nothing else would stop it from overfitting.
  constexpr std::size_t kMostUnwatchedIterations = 100;
  constexpr double kMomentum = 0.9;
  // The slow tail of the fit has been run before.
  constexpr double kTolerance = 5e-3;
  if (options.preset)
    throw InputError("a model that is continued keeps its terms; leave out ⟦preset⟧");
  options.form = model_.form();
  options.rank = model_.term_rank();
  options.bias = std::ranges::none_of(model_.biases, &std::vector<float>::empty);
  if (!options.loss && options.weights != Weights::kLevel) options.loss = stored_.loss;
  if (options.solver == Solver::kAuto && stored_.strengths && !options.particles)
    options.solver = Solver::kAls;
  if (options.solver == Solver::kAuto && options.form == Form::kPairwise)
    options.solver = Solver::kNag;
  options = implied_options(options);
  options = with_candidate(options,
                           {options.form, model_.term_rank(),
                            options.solver == Solver::kAuto ? Solver::kAls : options.solver,
                            options.weights == Weights::kAuto ? stored_.weights : options.weights});
  // The lambda of one kind of solver means nothing to the other.
  if (!options.lambda && !options.particles && !stored_.strengths &&
      options.solver != Solver::kAls) {
    options.lambda = stored_.lambda;
  }
  if (options.solver == Solver::kNag && !options.particles)
    options.momentum = options.momentum.value_or(kMomentum);
  if (options.tolerance == TrainOptions().tolerance) options.tolerance = kTolerance;
  if (!has_validation)
    options.max_iterations = std::min(options.max_iterations, kMostUnwatchedIterations);
  validate(options);
  return options;
}

TrainReport::Continuation Continuation::prepare(Problem& problem) const {
  problem.geometry.pairwise_rank = model_.rank;
  problem.geometry.cp_rank = model_.cp_rank;
  TrainReport::Continuation counts = {.new_ids = new_ids_};
  problem.frozen.assign(problem.geometry.rows(), false);
  for_old_rows([&](std::size_t mode, std::size_t row, std::size_t old_row) {
    const std::size_t at = problem.geometry.first_row(mode) + row;
    if (2 * std::size_t{problem.counts[at]} >= old_count(mode, old_row)) return;
    problem.frozen[at] = true;
    ++counts.kept_ids[mode];
  });
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    counts.kept_ids[mode] = total(problem.shard.team_across(mode), counts.kept_ids[mode]);
  }
  return counts;
}

void Continuation::take_over(const Problem& problem, Start& start, int threads) const {
  // A multiplicative update never leaves zero, and equal columns never part. So a zero becomes a
  // small share of its random value.
  constexpr double kShareForZeros = 0.01;
  constexpr double kLargest = 1e6;
  const Geometry& geometry = problem.geometry;
  std::vector<bool> old(geometry.rows());
  for_old_rows([&](std::size_t mode, std::size_t row, std::size_t old_row) {
    const std::size_t at = geometry.first_row(mode) + row;
    old[at] = true;
    for (std::size_t column = 0; column < geometry.columns(); ++column) {
      if (!geometry.is_live(column)) continue;
      const double value =
          parameter_of(model_, mode, old_row, column) / column_unit(geometry, column, problem.unit);
      float& slot = start.parameters[at * geometry.stride() + column];
      const bool as_it_is = value > 0 || problem.frozen[at] || problem.alternating;
      slot = static_cast<float>(as_it_is ? std::min(value, kLargest) : kShareForZeros * slot);
    }
  });
  fill_untrained_rows(problem, old, start.parameters, threads);
  if (stored_.strengths) start.strengths = scaled(*stored_.strengths, 1 / problem.unit);
}

void Continuation::restore_frozen(const Problem& problem, Model& model) const {
  for_old_rows([&](std::size_t mode, std::size_t row, std::size_t old_row) {
    if (!problem.frozen[problem.geometry.first_row(mode) + row]) return;
    for (std::size_t column = 0; column < problem.geometry.columns(); ++column) {
      if (!problem.geometry.is_live(column)) continue;
      parameter_of(model, mode, row, column) = parameter_of(model_, mode, old_row, column);
    }
    model.counts[mode][row] = old_count(mode, old_row);
  });
}

}  // namespace tenfill
