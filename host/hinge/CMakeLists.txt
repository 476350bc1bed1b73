tenfill_host_library(tenfill_hinge
  active_rows.cpp certificate.cpp compare.cpp descent.cpp finish.cpp intercept.cpp interior_point.cpp predict.cpp
  problem.cpp projection.cpp prune.cpp radius.cpp rows.cpp rules.cpp solve.cpp train.cpp)
target_link_libraries(tenfill_hinge PUBLIC tenfill_data tenfill_report PRIVATE Eigen3::Eigen)

# These let the loops over the weights be vectorised. They change no result.
target_compile_options(tenfill_hinge PRIVATE -fopenmp-simd -fno-math-errno -fno-trapping-math)
