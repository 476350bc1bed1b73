add_library(bench_harness STATIC harness.cpp methods.cpp)
target_link_libraries(bench_harness PUBLIC tenfill)

# The yardstick and the machine's limits are compiled for the machine that builds them.
add_executable(bench_cpu cpu.cpp cpu_kernels.cpp cpu_limits.cpp plain_loop.cpp)
target_link_libraries(bench_cpu PRIVATE bench_harness)
set_source_files_properties(cpu_limits.cpp plain_loop.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math;-DHWY_COMPILE_ONLY_STATIC")

if(TENFILL_HAS_CUDA)
  add_executable(bench_gpu gpu.cpp)
  target_link_libraries(bench_gpu PRIVATE bench_harness)
endif()
