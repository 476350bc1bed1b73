#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/ensemble.hpp"
#include "model/gate_answers.hpp"
#include "model/locator.hpp"
#include "model/member_margins.hpp"
#include "tenfill/answers.hpp"

namespace tenfill {

class Forecaster;

/// The one way from a model to its predictions. The model must outlive it.
///
/// A correction works on whole panels, so ask for as many cells at once as memory allows. No
/// prediction depends on what else is asked for.
class Predictor {
 public:
  /// Sets `cells` to those from the place `first` on. Several threads call it.
  using CellSource = std::function<void(std::size_t first, std::span<Cell> cells)>;

  /// The cells must outlive it.
  static CellSource listed(std::span<const Cell> cells);

  /// Cells will be given as places in `labels`. Throws InputError.
  Predictor(const ReadyModel& ready, const Labels& labels, int threads)
      : Predictor(ready.parts_, labels, threads) {}

  /// Any `observed` stands in for the model's observations, and must outlive the predictor. It is
  /// for the cells of `asked`. In a team, their series must be on this rank.
  Predictor(const Context& context, const Model& model, const TensorPart& asked,
            const std::optional<TensorPart>& observed);

  /// The share of the values that intervals are to hold, before any is asked for. Throws
  /// InputError.
  void set_level(double level);

  /// Each value is finite, and within the model's bounds. That of an observed cell is what the
  /// model makes of the others. Returns how many cells were forecasts of a known series.
  std::size_t operator()(const CellSource& source, const AnswerSpans& output);

  std::vector<Prediction> operator()(std::span<const Cell> cells);
  Buffer<Prediction> operator()(const TensorPart& part, std::span<Interval> intervals = {});

  /// The members' mean for a cell, which no bound limits and no correction changes.
  double unbounded(const Cell& cell) const;

  /// From those labels to the model's ids. One that was never trained is unknown.
  const IdMap& to_model() const { return locator_.to_model(); }

  /// The observations as the correction has them, if it was needed.
  std::optional<KeyedValues> observed() const;

  /// How many cells are worth asking for at once, if there are more.
  std::size_t cells_at_once() const;

 private:
  Predictor(std::shared_ptr<const ReadyParts> parts, const Labels& labels, int threads);

  /// Sets `located`, whose count is given, to the cells from the place `first` on.
  using LocatedSource = std::function<void(std::size_t first, LocatedCells& located)>;

  /// A cell whose time lies between two of the model's.
  struct Between {
    std::size_t place;
    Cell cell;
    std::uint32_t tick;
    float fraction;
    bool has_known_series;
  };

  /// What is left to do once the members have answered.
  struct Pending {
    Buffer<std::uint64_t> keys;  ///< For each cell, that of its series, or kNoSeries.
    Buffer<std::uint32_t> ticks;
    std::size_t present = 0, future = 0;  ///< The cells that have a key, by their time.
    std::vector<Between> between;
  };

  /// A cell that lies between two ticks gets the answer for the first.
  Pending predict_at_ticks(const LocatedSource& source, bool keeps_observed,
                           const AnswerSpans& output);
  Pending ask_members(const LocatedSource& source, const AnswerSpans& output) const;
  /// Sets the keys and the ticks of the cells from the place `first` on, and counts them in `own`.
  void list_located(const LocatedCells& located, std::size_t first, Pending& all,
                    Pending& own) const;
  void answer_by_members(const LocatedCells& located, std::size_t first,
                         const AnswerSpans& output) const;
  SeriesQueries queries_of(const Pending& pending, bool of_future) const;
  void correct(const SeriesQueries& queries, bool keeps_observed, const AnswerSpans& output);
  void forecast(const SeriesQueries& queries, const AnswerSpans& output);
  void mind_few_values(const Forecaster& forecaster, const SeriesValues& values, std::uint64_t key,
                       std::span<const Point<std::uint32_t>> queries,
                       const AnswerSpans& output) const;
  void interpolate(const std::vector<Between>& cells, const AnswerSpans& output);

  GateAnswers answers_of(const Gate& gate, const AnswerSpans& output) const;

  std::shared_ptr<const ReadyParts> parts_;
  const Model& model_;
  int threads_;
  Locator locator_;
  double level_ = 0;
  std::optional<MemberMargins> member_margins_;
};

}  // namespace tenfill
