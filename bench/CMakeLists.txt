add_library(bench_harness STATIC harness.cpp methods.cpp)
target_link_libraries(bench_harness PUBLIC tenfill_fit)

# The yardstick and the machine's limits are compiled for the machine that builds them.
add_executable(bench_cpu cpu.cpp cpu_kernels.cpp cpu_limits.cpp plain_loop.cpp)
target_link_libraries(bench_cpu PRIVATE bench_harness tenfill)
set_source_files_properties(cpu_limits.cpp plain_loop.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math;-fno-finite-math-only;-DHWY_COMPILE_ONLY_STATIC")

if(TENFILL_HAS_CUDA)
  # Without the back end, so that the tests can link it to the emulated one.
  add_library(bench_gpu_main OBJECT auto_constants.cpp gpu.cpp stages.cpp)
  target_link_libraries(bench_gpu_main PUBLIC bench_harness)
  target_include_directories(bench_gpu_main SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_executable(bench_gpu)
  target_link_libraries(bench_gpu PRIVATE bench_gpu_main tenfill)
endif()
