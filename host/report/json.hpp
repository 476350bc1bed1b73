#pragma once

#include <string>

#include "tenfill/train.hpp"

namespace tenfill {

/// The settings and scores that a model file records. With no times, one seed gives one file.
std::string model_meta(const TrainReport& report);

/// How a model was fitted, as far as its meta records it.
struct StoredFit {
  std::optional<double> lambda;
  std::optional<Strengths> strengths;
  Loss loss = Loss::kSquared;
  Weights weights = Weights::kEqual;
};

StoredFit stored_fit(const std::string& meta);

}  // namespace tenfill
