cmake_minimum_required(VERSION 3.25)
project(tenfill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Fills in the missing cells of a tensor")

option(TENFILL_CUDA "Build the CUDA back end if nvcc is found" ON)
option(TENFILL_MPI "Build tenfill-mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(TENFILL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TENFILL_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TENFILL_BINDINGS "Build the Python module; needs nanobind" OFF)
option(TENFILL_WERROR "Treat compiler warnings as errors" OFF)
set(TENFILL_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(tools/cmake/compiler.cmake)
include(tools/cmake/cuda.cmake)
include(tools/cmake/dependencies.cmake)
include(GNUInstallDirs)

add_library(tenfill_api INTERFACE)
target_include_directories(tenfill_api INTERFACE include)
target_compile_features(tenfill_api INTERFACE cxx_std_20)

file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS
     host/*pp include/*pp kernels/*pp kernels/*.cu* tools/*pp)
add_custom_command(OUTPUT layers.checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/tools/cmake/check_layers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  DEPENDS tools/cmake/check_layers.cmake ${layered_files}
  COMMENT "Checking that dependencies point one way")
add_custom_target(tenfill_layers DEPENDS layers.checked)
add_dependencies(tenfill_api tenfill_layers)

# The shared library and the Python module are made of the same objects as the program.
block()
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_subdirectory(kernels)
  add_subdirectory(host)
endblock()
add_subdirectory(tools/cli)
if(TENFILL_HAS_MPI)
  add_subdirectory(tools/mpi)
endif()
if(TENFILL_BINDINGS)
  add_subdirectory(tools/python)
endif()
if(NOT SKBUILD)
  include(tools/cmake/install.cmake)
endif()
if(TENFILL_BENCH)
  add_subdirectory(bench)
endif()
if(TENFILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
