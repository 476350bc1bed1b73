#include "fit/warm_start.hpp"

#include <algorithm>
#include <numeric>

#include "data/timeline.hpp"
#include "fit/fingerprint.hpp"
#include "fit/options.hpp"
#include "model/grouping.hpp"
#include "model/modes.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Groups under other labels, and the number that each earlier group has among them.
struct Regrouped {
  Groups groups;
  std::vector<std::uint32_t> places;
};

/// The groups of `old`, whose ids are mapped by `ids`, together with `added`.
Regrouped regroup(const Groups& old, const IdMap& ids, const Groups& added) {
  std::vector<std::size_t> old_sizes(ids.ids.size());
  std::ranges::transform(ids.ids, old_sizes.begin(), &std::vector<std::uint32_t>::size);
  const auto ids_of = [&](std::size_t group) {
    return only_modes(ids(ids_of_group(old, group)), old.modes);
  };
  Groups mapped = {old.modes};
  for (std::size_t group = 0; group < old.combinations.size(); ++group)
    mapped.combinations.push_back(ids_of(group));
  std::ranges::sort(mapped.combinations);

  Regrouped result = {united(mapped, added)};
  const GroupFinder group_of(result.groups);
  for (std::size_t group = 0, count = count_groups(old, old_sizes); group < count; ++group)
    result.places.push_back(group_of(ids_of(group)));
  return result;
}

/// The same for days or slots. One that had no id has no place.
Regrouped refold(const Groups& old, const IdMap& ids, const Timeline& timeline) {
  Regrouped result = {folded_groups(timeline, old.fold),
                      std::vector(count_groups(old, {}), kUnknownRow)};
  for (std::size_t id = 0; id < old.of_times.size(); ++id)
    result.places[old.of_times[id]] = result.groups.of_times[ids.ids[timeline.mode][id]];
  return result;
}

/// A matrix of `rows` rows, in which those of `old` are at `places`, and the rest are `filler`.
template <class T>
std::vector<T> spread_rows(const std::vector<T>& old, std::size_t width,
                           const std::vector<std::uint32_t>& places, std::size_t rows, T filler) {
  std::vector<T> spread(rows * width, filler);
  for (std::size_t row = 0; row < places.size() && !old.empty(); ++row) {
    if (places[row] != kUnknownRow)
      std::copy_n(old.data() + row * width, width, spread.data() + places[row] * width);
  }
  return spread;
}

/// The old entries that lie in rows which `counts` has as empty.
double entries_in_empty_rows(const std::vector<std::uint32_t>& stored,
                             const std::vector<std::uint32_t>& counts) {
  return std::transform_reduce(stored.begin(), stored.end(), counts.begin(), 0.0, std::plus(),
                               [](double then, std::uint32_t now) { return now == 0 ? then : 0; });
}

}  // namespace

std::vector<Rescaling> with_ids(const std::vector<Rescaling>& transform, const IdMap& ids,
                                const std::vector<std::size_t>& sizes) {
  std::vector<Rescaling> moved;
  for (const auto& [groups, offsets, scales] : transform) {
    const auto [wider, places] = regroup(groups, ids, {});
    const std::size_t count = count_groups(wider, sizes) + 1;
    moved.push_back({wider, spread_rows(offsets, 1, places, count, offsets.back()),
                     spread_rows(scales, 1, places, count, scales.back())});
  }
  return moved;
}

WarmStart warm_start_from(const Context& context, const Member& earlier, const IdMap& ids,
                          const TensorPart& part, const std::optional<Timeline>& timeline) {
  const auto& [old_view, old, tuning] = earlier;
  const std::vector<std::size_t> sizes = sizes_of(part.labels);
  // A member that only predicts means goes on as one whose factors are all zero.
  const bool has_factors = old.term_rank() > 0;
  Member member = {.factors = {has_factors ? old.pairwise_rank : 1, old.cp_rank}, .tuning = tuning};
  Factors& factors = member.factors;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const Groups& groups = old_view.axes[axis];
    const Regrouped rows = timeline && groups.fold != Fold::kNone
                               ? refold(groups, ids, *timeline)
                               : regroup(groups, ids, groups_of(context, part, groups.modes));
    const auto spread = [&]<class T>(const std::vector<T>& items, std::size_t width) {
      return spread_rows(items, width, rows.places, count_groups(rows.groups, sizes), T{0});
    };
    member.view.axes[axis] = rows.groups;
    factors.pairwise[axis] = spread(old.pairwise[axis], factors.pairwise_rank);
    factors.cp[axis] = spread(old.cp[axis], factors.cp_rank);
    factors.biases[axis] = spread(old.biases[axis], old.has_biases() || !has_factors ? 1 : 0);
    factors.counts[axis] =
        spread(old.counts[axis].empty() ? std::vector<std::uint32_t>(rows.places.size(), 1)
                                        : old.counts[axis],
               1);
  }
  member.view.transform = with_ids(old_view.transform, ids, sizes);
  member.view.takes_root = old_view.takes_root;
  return {.member = std::move(member), .fingerprint = fingerprint_of(old)};
}

RowFlags rows_not_covered(const Context& context, const Member& member, const TensorPart& part) {
  constexpr double kMostShareAbsent = 0.01;
  const auto& stored = member.factors.counts;
  // Only entries whose three rows are old can be among those that trained the member.
  Buffer<Entry> old_entries;
  const RowFinder rows_of(member.view);
  std::ranges::copy_if(part.entries, std::back_inserter(old_entries), [&](const Entry& entry) {
    const auto [i, j, k] = rows_of(part.cell(entry));
    return stored[0][i] > 0 && stored[1][j] > 0 && stored[2][k] > 0;
  });
  const auto counts = count_rows(context, part.with(old_entries), member.view);

  // Data that are denser than the old ones can reach a row's count and still lack whole slices.
  std::array<bool, kAxes> lacks_slices{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    lacks_slices[axis] =
        entries_in_empty_rows(stored[axis], counts[axis]) >
        kMostShareAbsent * std::reduce(stored[axis].begin(), stored[axis].end(), 0.0);
  }
  RowFlags frozen;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const bool lacks_others = lacks_slices[(axis + 1) % kAxes] || lacks_slices[(axis + 2) % kAxes];
    for (std::size_t row = 0; row < stored[axis].size(); ++row)
      frozen[axis].push_back(stored[axis][row] > 0 &&
                             (lacks_others || counts[axis][row] < stored[axis][row]));
  }
  return frozen;
}

TrainOptions options_near(const Member& member, TrainOptions options, bool has_validation,
                          bool has_all_entries, bool is_signed) {
  // Without validation, nothing else would stop the fit from overfitting.
  constexpr std::size_t kMostUnwatchedIterations = 100;
  constexpr double kMomentum = 0.9;
  // The slow tail of the fit has been run before.
  constexpr double kTolerance = 10 * kDefaultTolerance;
  if (options.preset)
    throw InputError("a model that is continued keeps its terms; leave out ⟦preset⟧");
  const auto& [view, factors, tuning] = member;
  options.form = factors.form();
  options.rank = factors.term_rank();
  options.bias = factors.has_biases();
  if (!options.loss && options.weights != Weights::kLevel) options.loss = tuning.loss;
  if (options.solver == Solver::kAuto && tuning.is_drawn && has_all_entries && !options.lambda &&
      !options.momentum && !options.extrapolation)
    options.solver = Solver::kBayes;
  if (options.solver == Solver::kAuto && (is_signed || (tuning.strengths && !options.particles)))
    options.solver = Solver::kAls;
  if (options.solver == Solver::kAuto && options.form == Form::kPairwise)
    options.solver = Solver::kNag;
  options = implied_options(options);
  if (is_signed) options = for_signed_factors(options);
  options = with_candidate(options,
                           {options.form, factors.term_rank(),
                            options.solver == Solver::kAuto ? Solver::kAls : options.solver,
                            options.weights == Weights::kAuto ? tuning.weights : options.weights});
  // The lambda of one kind of solver means nothing to the other.
  if (!options.lambda && !options.particles && !tuning.strengths && !is_alternating(options.solver))
    options.lambda = tuning.lambda;
  if (options.solver == Solver::kNag && !options.particles)
    options.momentum = options.momentum.value_or(kMomentum);
  options.tolerance = options.tolerance.value_or(kTolerance);
  if (!has_validation)
    options.max_iterations = std::min(options.max_iterations, kMostUnwatchedIterations);
  validate(options);
  return options;
}

Start start_at(const Member& member, const Prepared& prepared, const Problem& problem,
               int threads) {
  // A multiplicative update never leaves zero, and equal columns never part. So a zero becomes a
  // small share of its random value.
  constexpr double kShareForZeros = 0.01;
  constexpr double kLargest = 1e6;
  const Geometry& geometry = problem.geometry;
  Start start = {problem.alternating ? Buffer<float>(geometry.size(), 0.0F)
                                     : initial_parameters(problem, prepared.seeds(), threads)};
  std::vector<bool> is_old(geometry.rows());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t row = 0; row < prepared.own_rows(axis); ++row) {
      const std::size_t old_row = prepared.whole_row(axis, row);
      if (!member.factors.is_trained(axis, old_row)) continue;
      const std::size_t at = geometry.first_row(axis) + row;
      is_old[at] = true;
      const bool takes_zeros =
          problem.alternating || (!problem.frozen.empty() && problem.frozen[at]);
      for (std::size_t column = 0; column < geometry.columns(); ++column) {
        if (!geometry.is_live(column)) continue;
        const double value = parameter_of(member.factors, axis, old_row, column) /
                             column_unit(geometry, column, problem.unit);
        float& slot = start.parameters[at * geometry.stride() + column];
        slot = static_cast<float>(value > 0 || takes_zeros ? std::clamp(value, -kLargest, kLargest)
                                                           : kShareForZeros * slot);
      }
    }
  }
  fill_untrained_rows(problem, is_old, start.parameters, threads);
  if (member.tuning.strengths) start.strengths = scaled(*member.tuning.strengths, 1 / problem.unit);
  return start;
}

void restore_frozen(const WarmStart& start, Factors& factors) {
  const Factors& old = start.member.factors;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t row = 0; row < start.frozen[axis].size(); ++row) {
      if (!start.frozen[axis][row]) continue;
      const auto restore = [&](const auto& from, auto& to) {
        const std::size_t width = from[axis].size() / start.frozen[axis].size();
        std::copy_n(from[axis].data() + row * width, width, to[axis].data() + row * width);
      };
      restore(old.pairwise, factors.pairwise);
      restore(old.cp, factors.cp);
      restore(old.biases, factors.biases);
      restore(old.counts, factors.counts);
    }
  }
}

}  // namespace tenfill
