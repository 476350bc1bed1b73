#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "model/predictor.hpp"
#include "model/ready_parts.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The cells of a slice as lists, each of which is ranked by itself.
class RankedLists {
 public:
  /// `to_model` has the model's id for each label of `mode`. Unknown ones take no part.
  RankedLists(const Labels& slice, std::size_t mode, const std::vector<std::uint32_t>& to_model)
      : sizes_(sizes_of(slice)), mode_(mode) {
    constexpr double kMostCells = 1e11;
    for (std::uint32_t id = 0; id < to_model.size(); ++id) {
      if (to_model[id] != kUnknownRow) ids_.push_back(id);
    }
    sizes_[mode] = 1;
    const double lists = count_cells(sizes_);
    if (lists * static_cast<double>(ids_.size()) > kMostCells)
      throw InputError("that would rank over 100,000 million cells; fix more ids");
    count_ = ids_.empty() ? 0 : static_cast<std::size_t>(lists);
  }

  std::size_t count() const { return count_; }
  std::size_t length() const { return ids_.size(); }

  /// The places of all lists follow each other.
  Cell cell_at(std::size_t place) const {
    Cell cell{};
    std::size_t list = place / length();
    for (std::size_t mode = sizes_.size(); mode-- > 0; list /= sizes_[mode])
      cell[mode] = static_cast<std::uint32_t>(list % sizes_[mode]);
    cell[mode_] = ids_[place % length()];
    return cell;
  }

 private:
  std::vector<std::size_t> sizes_;
  std::size_t mode_;
  std::vector<std::uint32_t> ids_;
  std::size_t count_ = 0;
};

/// Tells which cells RankOptions::only_unseen leaves out. The model must outlive it.
class SeenCells {
 public:
  SeenCells(const ReadyParts& parts, const Observations& observations, std::size_t ranked_mode,
            int threads)
      : model_(parts.model), observations_(observations), prefixes_(observations.prefixes) {
    constexpr double kRepeatedFrom = 1.5;  // Values of a series, on average.
    if (!model_.timeline || is_time(*model_.timeline, ranked_mode)) return;
    observed_ = &parts.observed_series(threads);
    is_by_series_ = static_cast<double>(observations.entries.size()) <
                    kRepeatedFrom * static_cast<double>(observed_->series.size());
  }

  /// The cell has the model's ids.
  bool has(const Cell& cell) const {
    if (observed_ == nullptr || (!is_by_series_ && is_known(cell)))
      return is_known(cell) && has_entry(cell);
    const auto is_unknown = [&](const SeriesKeys::Digit& digit) {
      return cell[digit.mode] == kUnknownRow;
    };
    return std::ranges::none_of(observed_->keys.digits(), is_unknown) &&
           std::ranges::binary_search(observed_->series, observed_->keys.key_of(cell), {},
                                      &SeriesRange::key);
  }

 private:
  bool has_entry(Cell cell) const {
    const std::size_t modes = model_.modes.size();
    Index index = {cell[0], cell[1], cell[2]};
    if (modes > kAxes) {
      index = {0, std::exchange(cell[modes - 2], 0), std::exchange(cell[modes - 1], 0)};
      index[0] = prefixes_(cell);
    }
    return std::ranges::binary_search(observations_.entries, index, {}, &Entry::index);
  }

  const Model& model_;
  const Observations& observations_;
  CellPlaces prefixes_;
  const ReadyParts::ObservedSeries* observed_ = nullptr;
  bool is_by_series_ = false;
};

const Observations& observations_for_unseen(const Model& model) {
  if (model.observations) return *model.observations;
  throw InputError(
      "⟦unseen⟧ needs a model that holds its data; train without ⟦factors-only⟧, ⟦model⟧ and "
      "⟦solver⟧");
}

/// The best first. Many films may reach five stars, so those at a bound go by how far beyond it
/// `unbounded(place)` would be. Of other equal ones, the earliest comes first.
std::vector<std::size_t> best_among(const std::vector<std::size_t>& places,
                                    std::span<const Prediction> predictions, const Bounds& bounds,
                                    const std::function<double(std::size_t)>& unbounded,
                                    const RankOptions& options) {
  const float sign = options.highest ? -1 : 1;
  const float bound = within(bounds, options.highest ? kUnbounded : -kUnbounded);
  std::vector<std::tuple<float, double, std::size_t>> keys(places.size());
  std::ranges::transform(places, keys.begin(), [&](std::size_t place) {
    const float value = predictions[place].value;
    return std::tuple(sign * value, value == bound ? sign * unbounded(place) : 0, place);
  });
  std::vector<std::size_t> best(std::min(options.count, places.size()));
  std::ranges::partial_sort(keys, keys.begin() + std::ssize(best));
  for (std::size_t n = 0; n < best.size(); ++n) best[n] = std::get<2>(keys[n]);
  return best;
}

}  // namespace

Answers rank(const ReadyModel& ready, Labels slice, std::size_t mode, const RankOptions& options) {
  Answers answers = {std::move(slice)};
  Predictor predictor(ready, answers.labels, options.threads);
  if (mode >= answers.labels.size()) throw InputError("the mode to rank does not exist");
  if (options.level) predictor.set_level(*options.level);
  std::optional<SeenCells> seen;
  if (options.only_unseen)
    seen.emplace(ready.parts(), observations_for_unseen(ready.model()), mode, options.threads);
  const RankedLists lists(answers.labels, mode, predictor.to_model().ids[mode]);

  const std::size_t length = lists.length();
  const std::size_t at_once =
      divide_up(predictor.cells_at_once(), std::max<std::size_t>(length, 1));
  for (std::size_t first = 0; first < lists.count(); first += at_once) {
    const auto cell_at = [&](std::size_t place) { return lists.cell_at(first * length + place); };
    const auto list_cells = [&](std::size_t place, std::span<Cell> cells) {
      for (Cell& cell : cells) cell = cell_at(place++);
    };
    std::vector<std::vector<std::size_t>> best(std::min(at_once, lists.count() - first));
    Buffer<Prediction> predictions(best.size() * length);
    Buffer<Interval> intervals(options.level ? predictions.size() : 0);
    predictor(list_cells, {predictions, intervals});
    const auto is_left_out = [&](std::size_t place) {
      return seen && seen->has(predictor.to_model()(cell_at(place)));
    };
    const auto unbounded = [&](std::size_t place) { return predictor.unbounded(cell_at(place)); };
    parallel_for(best.size(), options.threads, [&](std::size_t list) {
      std::vector<std::size_t> places(length);
      std::iota(places.begin(), places.end(), list * length);
      std::erase_if(places, is_left_out);
      best[list] = best_among(places, predictions, ready.model().bounds, unbounded, options);
    });
    for (const std::vector<std::size_t>& places : best) {
      for (const std::size_t place : places) {
        answers.cells.push_back(cell_at(place));
        answers.predictions.push_back(predictions[place]);
        if (options.level) answers.intervals.push_back(intervals[place]);
      }
    }
  }
  return answers;
}

std::vector<RankedCell> top(const ReadyModel& ready, const Labels& slice, std::size_t mode,
                            std::size_t count, bool highest) {
  for (std::size_t other = 0; other < slice.size(); ++other) {
    if (mode >= slice.size() || (other != mode && slice[other].size() != 1))
      throw InputError("a ranking needs one id in each of the other modes");
  }
  const Answers answers = rank(ready, slice, mode, {count, highest});
  std::vector<RankedCell> ranked(answers.cells.size());
  for (std::size_t n = 0; n < ranked.size(); ++n)
    ranked[n] = {answers.cells[n], answers.predictions[n]};
  return ranked;
}

}  // namespace tenfill
