tenfill_host_library(tenfill_model baselines.cpp diagnostics.cpp draw_cells.cpp generate.cpp kruskal.cpp
                     percentiles.cpp predictor.cpp scores.cpp top.cpp)
target_link_libraries(tenfill_model PUBLIC tenfill_data)

# Lets `#pragma omp simd` vectorise a sum. It needs no OpenMP runtime.
target_compile_options(tenfill_model PUBLIC -fopenmp-simd)
