set(kernels
  alternating_backend.cu cube.cu dense_solver.cu entry_layout.cu entry_path.cu measurer.cu
  row_kernels.cu row_passes.cu row_scorer.cu sheet_crosser.cu sheet_worker.cu
  table_layout.cu table_passes.cu table_path.cu update.cu)
set(sources blas.cpp cublas_library.cpp cuda_backend.cpp devices.cpp runtime.cpp sort.cu ${kernels})
add_library(tenfill_cuda STATIC ${sources})

# The runtime is linked statically, and it loads the driver itself. cuBLAS is loaded by name.
target_link_libraries(tenfill_cuda PUBLIC tenfill_seam CUDA::cudart_static ${CMAKE_DL_LIBS})
target_compile_definitions(tenfill_cuda PRIVATE
  TENFILL_CUBLAS_LIBRARY="libcublas.so.${CUDAToolkit_VERSION_MAJOR}")

set(nvcc_options -lineinfo --threads=2 --expt-relaxed-constexpr)
if(TENFILL_WERROR)
  list(APPEND nvcc_options --Werror=all-warnings)
endif()
target_compile_options(tenfill_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")

# No kernel of ours may spill. Thrust's sort does on some cards, and runs only for the layout.
set_source_files_properties(${kernels}
  PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)

# The emulator compiles the same files.
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_target_properties(tenfill_cuda PROPERTIES TENFILL_SOURCES "${sources}")
set_target_properties(tenfill_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # So that is the one linted.
