tenfill_host_library(tenfill_model
  answers.cpp baselines.cpp check.cpp check_time.cpp diagnostics.cpp draw_cells.cpp ensemble.cpp ensemble_base.cpp
  expectations.cpp extremes.cpp forecasting.cpp gap_scores.cpp gap_weights.cpp
  gate_answers.cpp generate.cpp grouping.cpp guesses.cpp
  kruskal.cpp local_predictor.cpp locator.cpp member_margins.cpp
  member_rows.cpp modes.cpp percentiles.cpp predictor.cpp ranking.cpp ready_parts.cpp vocabulary.cpp rescaling.cpp scores.cpp unseen_levels.cpp
  view.cpp)
target_link_libraries(tenfill_model PUBLIC tenfill_forecast)
