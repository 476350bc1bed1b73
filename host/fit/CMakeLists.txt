tenfill_host_library(tenfill_fit
  checkpoints.cpp compare.cpp continuation.cpp device.cpp fingerprint.cpp fit.cpp
  gradient_steering.cpp options.cpp parameters.cpp search.cpp self_check.cpp set_stream.cpp share.cpp
  shrinkage_steering.cpp swarm.cpp swarm_steering.cpp train.cpp)
target_link_libraries(tenfill_fit
  PUBLIC tenfill_data tenfill_io tenfill_model tenfill_report tenfill_cpu tenfill_reference)

# The whole library.
add_library(tenfill INTERFACE)
target_link_libraries(tenfill INTERFACE tenfill_fit tenfill_hinge tenfill_io)
if(TENFILL_HAS_CUDA)
  set_source_files_properties(device.cpp PROPERTIES COMPILE_DEFINITIONS TENFILL_WITH_CUDA)
  # Named here and not by the solver, so that tests can link the emulated back end in its place.
  target_link_libraries(tenfill INTERFACE tenfill_cuda)
endif()
