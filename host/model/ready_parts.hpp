#pragma once

#include <optional>

#include "model/ensemble.hpp"
#include "model/forecasting.hpp"
#include "model/local_predictor.hpp"
#include "model/vocabulary.hpp"

namespace tenfill {

/// All that predictions need and that does not depend on the cells that are asked for. The costly
/// parts are made when they are first needed, on that many threads. Any thread may ask.
struct ReadyParts {
  /// The series that have a value, and the last tick at which one does.
  struct ObservedSeries {
    SeriesKeys keys;
    std::vector<SeriesRange> series;
    std::uint32_t last_tick = 0;
  };

  /// `stand_in` takes the place of the model's observations. Both must outlive it. Throws
  /// InputError.
  explicit ReadyParts(const Model& of_model, const std::optional<TensorPart>& stand_in = {},
                      std::shared_ptr<const CorrectionDevice> own_device = nullptr);

  bool has_observed() const { return stand_in_ || model.observations; }

  /// 0 for a model that holds none.
  std::size_t count_observed() const;

  const Ensemble& ensemble() const;

  // These need observations.

  TensorPart observed() const;
  double resolution() const;

  /// It also needs a correction. In a team, it serves the cells that are asked for the first time.
  const LocalPredictor& local(const Context& context,
                              const std::optional<TensorPart>& asked = {}) const;
  const LocalPredictor* local_if_made() const { return local_.if_made(); }

  // These also need a timeline.
  const Forecasting& forecasting(const Context& context) const;
  const ObservedSeries& observed_series(int threads) const;

  const Model& model;
  const std::optional<Timeline> order;  ///< The timeline, or what stands in for it.
  const Vocabulary vocabulary;
  const std::shared_ptr<const CorrectionDevice> device;  ///< Null for the CPU alone.
  std::optional<SeriesKeys> keys;  ///< If there is an order. With a correction they are its own.
  std::uint32_t origin = kNoTick;  ///< Later ticks are the future.

 private:
  std::optional<TensorPart> stand_in_;
  Lazy<Labels> labels_;
  Lazy<Ensemble> ensemble_;
  Lazy<double> resolution_;
  Lazy<LocalPredictor> local_;
  Lazy<Forecasting> forecasting_;
  Lazy<ObservedSeries> observed_series_;
};

}  // namespace tenfill
