#pragma once

// The parts of the page on a training run, in their order. Each leaves out what the run cannot
// show.

#include "report/page.hpp"
#include "tenfill/train.hpp"

namespace tenfill::report {

/// How good the values are, in plain words and a few tables.
void add_verdict(const TrainResult& result, Page& page);

/// Some series, with their gaps filled.
void add_examples(const Model& model, Page& page);

void add_missing_map(const Model& model, Page& page);
void add_anomalies(const TrainResult& result, Page& page);
void add_solver(const TrainResult& result, Page& page);

/// The entries that the diagnostics and the baselines are of.
inline std::string scored_part(const TrainReport& report) {
  if (report.test) return "test";
  return report.valid ? "validation" : "training";
}

}  // namespace tenfill::report
