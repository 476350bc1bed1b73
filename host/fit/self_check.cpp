#include "fit/self_check.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "data/labels.hpp"
#include "data/random.hpp"
#include "fit/parameters.hpp"
#include "reference/reference_backend.hpp"

namespace tenfill {
namespace {

/// Rows of the first axis have enough entries to be split into segments.
constexpr Shape kCheckedShape = {2, 21, 19};

/// The parameters after a short trial, followed by the two errors.
Buffer<float> take_steps(Backend& backend, const Problem& problem, std::span<const float> start) {
  const std::array sets = {backend.allocate(), backend.allocate()};
  backend.upload(start, *sets[0]);
  const Update update{
      .momentum = 0.5F, .lambda = 0.01F, .root = 2, .floor = 1e-4F, .smoothing = 0.1F};
  const std::vector<Prior> priors(kAxes * problem.geometry.stride(), {0.3F, 1, 0.01F, 0});
  Trial trial = {{sets[0].get(), sets[0].get(), sets[1].get(), update, priors}};
  if (!problem.alternating) trial.push_back({sets[1].get(), sets[0].get(), sets[0].get(), update});
  const Outcome outcome = backend.run({&trial, 1}).front();
  Buffer<float> result = backend.download(*trial.back().next);
  result.push_back(static_cast<float>(outcome.train.squared));
  result.push_back(static_cast<float>(outcome.valid.squared));
  return result;
}

/// Random values in every cell. Most train, but few of one row, so that the table path has a sparse
/// row too.
struct CheckedData {
  CheckedData() {
    const auto [rows, columns, slices] = kCheckedShape;
    Random random(1);
    for (std::uint32_t i = 0; i < rows; ++i) {
      for (std::uint32_t j = 0; j < columns; ++j) {
        for (std::uint32_t k = 0; k < slices; ++k) {
          const Entry entry{{i, j, k}, static_cast<float>(random.uniform())};
          (random.uniform() < (j == 0 ? 0.1 : 0.8) ? train : valid).push_back(entry);
        }
      }
    }
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      seeds[axis] = seeds_of_rows(numbered_labels(0, kCheckedShape[axis]), axis, 1);
  }

  RowSeeds seeds;
  std::vector<Entry> train, valid;
};

struct CheckedModel {
  std::size_t rank, cp_rank;
  Weighting weighting;
};

/// The row kernels come in three widths, and each takes one of the weightings.
std::vector<CheckedModel> checked_models(StepKind kind) {
  if (kind == StepKind::kPlain) return {{kDefaultRank, 0, Weighting::kEqual}};
  return {{7, 7, Weighting::kAbsolute}, {15, 15, Weighting::kLevel}, {31, 31, Weighting::kEqual}};
}

bool is_close(float got, float expected) {
  constexpr float kTolerance = 1e-3F;
  return std::abs(got - expected) <= kTolerance * std::max(expected, 0.1F);
}

}  // namespace

StepKind step_kind(const Problem& problem) {
  if (problem.alternating) return StepKind::kAlternating;
  return problem.is_plain() ? StepKind::kPlain : StepKind::kGeneral;
}

bool passes_self_check(const BackendFactory& make_backend, StepKind kind, Path path) {
  const CheckedData data;
  return std::ranges::all_of(checked_models(kind), [&](const CheckedModel& model) {
    Problem problem = make_problem({kCheckedShape, model.rank, true, model.cp_rank}, data.train, 1);
    problem.valid = data.valid;
    problem.alternating = kind == StepKind::kAlternating;
    if (path == Path::kEntries) problem.weighting = model.weighting;

    const Buffer<float> start = initial_parameters(problem, data.seeds, 1);
    const Buffer<float> expected =
        take_steps(*reference::make_backend(problem, path), problem, start);
    const std::unique_ptr<Backend> backend = make_backend(problem);
    const auto agrees = [&] {
      return std::ranges::equal(take_steps(*backend, problem, start), expected, is_close);
    };
    // A GPU queues its first trial directly, and replays the later ones as a graph.
    const bool direct = agrees();
    return direct && agrees();
  });
}

}  // namespace tenfill
