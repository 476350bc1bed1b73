# The CUDA emulator: see docs/emulator.md.

# Takes the place of both cudart and cuBLAS. It is a shared library so that dlopen can find it.
add_library(tenfill_simt SHARED
  device/grid.cpp device/shared_memory.cpp device/unwritten.cpp
  runtime/cublas.cpp runtime/launch.cpp runtime/machine.cpp runtime/memory.cpp
  runtime/schedule.cpp runtime/streams.cpp)
target_include_directories(tenfill_simt PUBLIC include PRIVATE .)
target_include_directories(tenfill_simt SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(tenfill_simt PRIVATE Boost::context fmt::fmt)
target_compile_options(tenfill_simt PRIVATE -fno-plt -fno-semantic-interposition)
string(REPLACE "," "$<SEMICOLON>" sanitizers "${TENFILL_SANITIZE}")
target_compile_definitions(tenfill_simt PUBLIC
  TENFILL_SIMT_ASAN=$<IN_LIST:address,${sanitizers}>
  TENFILL_SIMT_TSAN=$<IN_LIST:thread,${sanitizers}>
  TENFILL_SIMT_UBSAN=$<IN_LIST:undefined,${sanitizers}>)

# Fibers share the scheduler's state without locks, and a GEMM checks its own extents.
set_source_files_properties(device/grid.cpp device/shared_memory.cpp device/unwritten.cpp
                            runtime/cublas.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

# Linking this makes a target's sources CUDA C++ for the emulator.
add_library(tenfill_simt_language INTERFACE)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_dirs)
target_include_directories(tenfill_simt_language SYSTEM INTERFACE ${cccl_dirs})
target_link_libraries(tenfill_simt_language INTERFACE tenfill_simt ${CMAKE_DL_LIBS})
target_compile_definitions(tenfill_simt_language INTERFACE
  TENFILL_EMULATED
  TENFILL_CUBLAS_LIBRARY="$<TARGET_SONAME_FILE_NAME:tenfill_simt>"
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
# Kernels read floats as float4, and Thrust binds references to null to pick its overloads.
target_compile_options(tenfill_simt_language INTERFACE
  "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/include/simt/device.hpp"
  -fno-strict-aliasing -fno-sanitize=null -fno-plt -Wno-unknown-pragmas)

# Linking this as well has them report each load and store, so that a read of unwritten bytes is
# refused. Without optimisation a struct is loaded whole, as on a GPU.
if(NOT TENFILL_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_library(tenfill_simt_initcheck STATIC initcheck.cpp)
  target_link_libraries(tenfill_simt_initcheck PUBLIC tenfill_simt)
  target_compile_options(tenfill_simt_initcheck INTERFACE -Og -fsanitize=kernel-address
                         --param=asan-instrumentation-with-call-threshold=0)
endif()

# tenfill_emulate(TARGET SOURCES...) makes a static library of .cu and .cpp files for the emulator.
# A file has one language in a folder, so call it from a folder where nvcc does not build them.
function(tenfill_emulate target)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  add_library(${target} STATIC ${ARGN})
  target_link_libraries(${target} PUBLIC tenfill_simt PRIVATE tenfill_simt_language)
endfunction()

add_subdirectory(checks)
