tenfill_host_library(tenfill_fit
  anomalies.cpp checkpoint_version_1.cpp checkpoints.cpp choose_designs.cpp choose_rescalings.cpp compare.cpp contest.cpp
  correction_fit.cpp design.cpp device.cpp drawing_steering.cpp fallback.cpp fingerprint.cpp fit.cpp follows.cpp
  further_members.cpp gradient_steering.cpp held_out_scores.cpp member_fit.cpp memory.cpp
  model_fit.cpp model_plan.cpp model_refit.cpp
  options.cpp parameters.cpp parts.cpp pattern.cpp plain_model.cpp prepared.cpp
  quick_fit.cpp quick_refit.cpp quick_update.cpp recipe.cpp row_refit.cpp row_sample.cpp
  run_report.cpp search.cpp self_check.cpp set_stream.cpp shrinkage_steering.cpp
  swarm.cpp swarm_steering.cpp train.cpp update.cpp warm_start.cpp)
target_link_libraries(tenfill_fit
  PUBLIC tenfill_data tenfill_io tenfill_model tenfill_report tenfill_cpu tenfill_reference
  PRIVATE Eigen3::Eigen)

# The whole library.
add_library(tenfill INTERFACE)
target_link_libraries(tenfill INTERFACE tenfill_fit tenfill_hinge tenfill_io)
if(TENFILL_HAS_CUDA)
  set_source_files_properties(device.cpp PROPERTIES COMPILE_DEFINITIONS TENFILL_WITH_CUDA)
  # Named here and not by the solver, so that tests can link the emulated back end in its place.
  target_link_libraries(tenfill INTERFACE tenfill_cuda)
endif()
