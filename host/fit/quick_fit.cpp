#include "fit/quick_fit.hpp"

#include <algorithm>
#include <cmath>

#include "alternating.hpp"
#include "fit/options.hpp"
#include "model/view.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kWidest = 64;
constexpr std::size_t kNarrowest = 16;

/// Only the factors reach across long gaps, and they are slow to learn how: most of all on the
/// table path, which takes a row's cells to be spread evenly.
bool has_long_gaps(const GapProfile* gaps) {
  constexpr std::uint32_t kLong = 12;
  if (gaps == nullptr) return false;
  double share = 0;
  for (const GapShape& shape : gaps->shapes)
    share += shape.length == 0 || shape.length >= kLong ? shape.share : 0;
  return share > 0.5;
}

/// What an iteration takes, in about the nanoseconds of one core, and what one member may take.
struct Work {
  Work(const Shape& shape, const Parts& parts) {
    constexpr double kLeastBudget = 2e7;
    constexpr double kUsualBudget = 6.5e7;
    const double most_of_entry = has_long_gaps(parts.gaps) ? INFINITY : 2500;
    constexpr double kLeastOfEntry = 60;
    const auto entries = static_cast<double>(parts.train_count);
    const auto [i, j, k] = std::array{static_cast<double>(shape[0]), static_cast<double>(shape[1]),
                                      static_cast<double>(shape[2])};
    budget = std::max(std::clamp(most_of_entry * entries, kLeastBudget, kUsualBudget),
                      kLeastOfEntry * entries /
                          static_cast<double>(count_members(parts.train_count, parts.gaps)));
    column_by_entries = 1.1 * entries + 12 * (i + j + k);
    // Sparser rows are solved from their entries on either path.
    if (entries >= kLeastDensity * i * j * k)
      column_by_tables = 0.12 * i * j * k + 30 * (i + j + k);
    of_nag =
        std::min(8 * entries, 0.15 * i * j * k + 2 * (i * j + i * k + j * k)) + 100 * (i + j + k);
  }

  bool affords(std::size_t width, double of_column) const {
    constexpr double kWantedIterations = 16;
    return kWantedIterations * static_cast<double>(width) * of_column <= budget;
  }

  double budget;
  double column_by_entries, column_by_tables = INFINITY;  ///< For kAls.
  double of_nag;
};

Path path_for(const TrainOptions& options, const Work& work, const GapProfile* gaps) {
  if (options.path != Path::kAuto) return options.path;
  const bool takes_entries =
      options.loss == Loss::kAbsolute || options.weights == Weights::kLevel ||
      work.column_by_entries < work.column_by_tables ||
      work.affords(has_long_gaps(gaps) ? kNarrowest : kWidest, work.column_by_entries);
  return takes_entries ? Path::kEntries : Path::kTables;
}

}  // namespace

std::size_t count_members(std::size_t entries, const GapProfile* gaps) {
  constexpr double kEntriesOfAll = 2.5e6;
  // Members of small data differ the most, and take the least time.
  constexpr std::size_t kSmall = 30'000;
  const double most_if_small = has_long_gaps(gaps) ? 12 : 8;
  const double most = entries < kSmall ? most_if_small : 6;
  return static_cast<std::size_t>(
      std::clamp(kEntriesOfAll / static_cast<double>(entries), 1.0, most));
}

QuickFit quick_fit(TrainOptions options, const Parts& parts, const Design& design,
                   const Shape& shape, bool has_negative_values, std::size_t number) {
  constexpr double kLeastIterations = 10;
  constexpr double kMostIterations = 100;
  constexpr double kTolerance = 2e-3;
  const Work work(shape, parts);
  const Path path = path_for(options, work, parts.gaps);
  const double of_column =
      std::min(work.column_by_entries, path == Path::kTables ? work.column_by_tables : INFINITY);
  std::size_t width = kWidest;
  while (width > kNarrowest && !work.affords(width, of_column)) width /= 2;
  const double of_iteration = static_cast<double>(width) * of_column;
  const double iterations =
      std::clamp(work.budget / of_iteration, kLeastIterations, kMostIterations);
  const bool is_told = says_when_to_stop(options);
  options.tolerance = options.tolerance.value_or(kTolerance);

  if (design.suits_nag && width < kWidest &&
      kQuickNagIterations * work.of_nag < iterations * of_iteration) {
    if (!is_told) options.max_iterations = kQuickNagIterations;
    const Weights weights = options.weights == Weights::kAuto ? kQuickNag.weights : options.weights;
    return {with_candidate(options, {kQuickNag.form, options.rank.value_or(kQuickNag.rank),
                                     kQuickNag.solver, weights})};
  }
  // The two forms err differently, which is what an average gains from. In a matrix they are one.
  const Form form = number % 2 == 0 || std::ranges::min(shape) == 1 ? Form::kCp : Form::kFull;
  const bool may_weigh = path == Path::kEntries && options.loss != Loss::kAbsolute &&
                         !has_negative_values && !design.has_offsets() && !design.takes_root;
  if (options.weights == Weights::kAuto)
    options.weights = may_weigh ? Weights::kLevel : Weights::kEqual;
  options.path = path;
  if (!is_told) options.max_iterations = static_cast<std::size_t>(iterations);
  const std::size_t rank = options.rank.value_or((form == Form::kFull ? width / 2 : width) - 1);
  // Whole slices may have been held out, whose rows the refit must learn from the start.
  return {with_candidate(options, {form, rank, Solver::kAls, options.weights}),
          divide_up(std::min(options.max_iterations, static_cast<std::size_t>(iterations)), 3)};
}

QuickFit quick_warm_fit(TrainOptions options, const Parts& parts, const Member& member) {
  constexpr std::size_t kIterations = 8;
  constexpr std::size_t kRefitIterations = 3;
  const bool is_alternating = member.tuning.strengths &&
                              (options.solver == Solver::kAuto || options.solver == Solver::kAls);
  if (!is_alternating || says_when_to_stop(options)) return {options};
  TrainOptions as_fitted = options;
  if (options.weights == Weights::kAuto) as_fitted.weights = member.tuning.weights;
  options.path = path_for(
      as_fitted, Work(shape_of(member.view, sizes_of(parts.train.labels)), parts), parts.gaps);
  options.max_iterations = kIterations;
  return {options, kRefitIterations};
}

}  // namespace tenfill
