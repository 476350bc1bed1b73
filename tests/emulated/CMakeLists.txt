# The product's CUDA back end, the library and the whole program, on the emulator.

get_target_property(cuda_sources tenfill_cuda TENFILL_SOURCES)
tenfill_emulate(tenfill_cuda_emulated ${cuda_sources})
target_link_libraries(tenfill_cuda_emulated PUBLIC tenfill_seam)

# The same, with every read of unwritten bytes refused.
if(TARGET tenfill_simt_initcheck)
  tenfill_emulate(tenfill_cuda_initcheck ${cuda_sources})
  target_link_libraries(tenfill_cuda_initcheck PUBLIC tenfill_seam PRIVATE tenfill_simt_initcheck)
  set_target_properties(tenfill_cuda_initcheck PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  tenfill_test(conformance_initcheck LABEL simt
    LIBRARIES conformance_suite conformance_cuda_subjects tenfill_cuda_initcheck)
endif()

add_library(tenfill_emulated INTERFACE)
target_link_libraries(tenfill_emulated INTERFACE tenfill_fit tenfill_hinge tenfill_cuda_emulated)

add_executable(tenfill_emulated_cli ${PROJECT_SOURCE_DIR}/tools/cli/main.cpp)
target_link_libraries(tenfill_emulated_cli PRIVATE tenfill_commands tenfill_emulated)
set_target_properties(tenfill_emulated_cli PROPERTIES OUTPUT_NAME tenfill-emulated)
if(TENFILL_HAS_MPI)
  add_executable(tenfill_mpi_emulated)
  target_link_libraries(tenfill_mpi_emulated PRIVATE tenfill_mpi_main tenfill_commands tenfill_emulated)
  set_target_properties(tenfill_mpi_emulated PROPERTIES OUTPUT_NAME tenfill-mpi-emulated)
endif()

if(TENFILL_BENCH)
  add_executable(bench_gpu_emulated)
  target_link_libraries(bench_gpu_emulated PRIVATE bench_gpu_main tenfill_emulated)
endif()

tenfill_test(emulated_test LABEL simt
  SOURCES cublas_folders_test.cpp device_test.cpp graph_test.cpp traffic_test.cpp
          ../conformance/cuda_fit_test.cpp
  LIBRARIES tenfill_emulated)

# What runs under ThreadSanitizer.
add_custom_target(kernel_tests DEPENDS simt_tests conformance_emulated)
