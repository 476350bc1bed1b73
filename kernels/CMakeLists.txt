add_subdirectory(runtime)

add_library(tenfill_seam STATIC
  alternating.cpp plan.cpp problem.cpp segments.cpp shard.cpp team_backend.cpp)
target_link_libraries(tenfill_seam PUBLIC tenfill_runtime)

add_subdirectory(reference)
add_subdirectory(cpu)
if(TENFILL_HAS_CUDA)
  add_subdirectory(cuda)
endif()
