#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "data/series.hpp"
#include "model/ensemble.hpp"
#include "model/locator.hpp"

namespace tenfill {

struct LocalPredictor;

/// The one way from a model to its predictions. The model must outlive it.
///
/// A correction works on whole panels, so ask for as many cells at once as memory allows. No
/// prediction depends on what else is asked for.
class Predictor {
 public:
  /// Sets `cells` to those from the place `first` on. Several threads call it.
  using CellSource = std::function<void(std::size_t first, std::span<Cell> cells)>;

  /// Cells will be given as places in `labels`. `observed` stands in for the model's observations
  /// while it has none. Throws InputError.
  Predictor(const Model& model, const Labels& labels, int threads,
            const std::optional<TensorPart>& observed = {});
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  /// Each value is finite, and within the model's bounds. That of an observed cell is what the
  /// model makes of the others.
  void operator()(const CellSource& source, std::span<Prediction> predictions) const;

  std::vector<Prediction> operator()(std::span<const Cell> cells) const;
  Buffer<Prediction> operator()(const TensorPart& part) const;

  /// From those labels to the model's ids. One that was never trained is unknown.
  const IdMap& to_model() const { return locator_.to_model(); }

  /// The observations as the correction has them, if there is one.
  std::optional<KeyedValues> observed() const;

  /// How many cells are worth asking for at once, if there are more.
  std::size_t cells_at_once() const;

 private:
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

  /// Gives a cell that lies between two ticks the prediction of the first, and returns those cells.
  std::vector<Between> predict_at_ticks(const LocatedSource& source, bool keeps_observed,
                                        std::span<Prediction> predictions) const;
  void correct(const SeriesQueries& queries, bool keeps_observed,
               std::span<Prediction> predictions) const;
  void interpolate(const std::vector<Between>& cells, std::span<Prediction> predictions) const;
  float bounded(double value) const;

  const Model& model_;
  int threads_;
  std::optional<Timeline> order_;
  Locator locator_;
  Ensemble ensemble_;
  std::unique_ptr<LocalPredictor> local_;
};

}  // namespace tenfill
