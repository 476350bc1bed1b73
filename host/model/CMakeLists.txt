tenfill_host_library(tenfill_model
  baselines.cpp check.cpp diagnostics.cpp draw_cells.cpp extremes.cpp generate.cpp grouping.cpp
  kruskal.cpp member_predictor.cpp modes.cpp percentiles.cpp predictor.cpp rescaling.cpp scores.cpp
  top.cpp view.cpp)
target_link_libraries(tenfill_model PUBLIC tenfill_data)

# Lets `#pragma omp simd` vectorise a sum. It needs no OpenMP runtime.
target_compile_options(tenfill_model PUBLIC -fopenmp-simd)
