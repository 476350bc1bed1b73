set(simd_sources simd_correction.cpp simd_cube.cpp simd_entries.cpp simd_multiply.cpp simd_rows.cpp
  simd_solve.cpp simd_tables.cpp simd_update.cpp)
add_library(tenfill_cpu STATIC
  alternating_backend.cpp cpu_backend.cpp cube.cpp dense_solver.cpp entry_path.cpp
  grouped_entries.cpp pair_tables.cpp row_passes.cpp table_layout.cpp table_path.cpp
  ${simd_sources})
target_link_libraries(tenfill_cpu PUBLIC tenfill_seam hwy::hwy)

# The kernels keep vectors in arrays, which the sizeless ones of SVE and RVV do not allow.
target_compile_definitions(tenfill_cpu PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# Each includes itself once for every instruction set.
set_source_files_properties(${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A selection between two results vectorises only if both may be computed.
set_source_files_properties(simd_correction.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# Unoptimised, these would be most of the time that the tests take under the sanitizers.
if(TENFILL_SANITIZE MATCHES address)
  set_property(SOURCE simd_correction.cpp simd_multiply.cpp simd_rows.cpp
    APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-sanitize-address-use-after-scope)
endif()
