tenfill_host_library(tenfill_model
  baselines.cpp check.cpp check_time.cpp diagnostics.cpp draw_cells.cpp ensemble.cpp ensemble_base.cpp extremes.cpp
  gap_scores.cpp gap_weights.cpp generate.cpp grouping.cpp guesses.cpp
  kruskal.cpp local_predictor.cpp locator.cpp
  member_rows.cpp modes.cpp percentiles.cpp predictor.cpp rescaling.cpp scores.cpp top.cpp view.cpp)
target_link_libraries(tenfill_model PUBLIC tenfill_correction tenfill_data)
