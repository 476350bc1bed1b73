add_subdirectory(runtime)

add_library(tenfill_seam STATIC
  alternating.cpp plan.cpp problem.cpp segments.cpp shard.cpp team_backend.cpp)
target_link_libraries(tenfill_seam PUBLIC tenfill_runtime)
# Lets `#pragma omp simd` vectorise a loop. It needs no OpenMP runtime.
target_compile_options(tenfill_seam PUBLIC
  $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-fopenmp-simd)

add_subdirectory(reference)
add_subdirectory(cpu)
if(TENFILL_HAS_CUDA)
  add_subdirectory(cuda)
endif()
