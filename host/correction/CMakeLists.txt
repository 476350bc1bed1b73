tenfill_host_library(tenfill_correction
  batch.cpp batch_maker.cpp blend.cpp calibration.cpp corrector.cpp covariance.cpp device_check.cpp
  device_sheet.cpp gate_training.cpp layout.cpp learn_gate.cpp linear_weights.cpp low_end.cpp
  panels.cpp sheet.cpp)
target_link_libraries(tenfill_correction PUBLIC tenfill_cpu tenfill_data PRIVATE Eigen3::Eigen)
target_compile_options(tenfill_correction PRIVATE -fno-math-errno -fno-trapping-math)
