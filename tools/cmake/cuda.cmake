# Enables CUDA when a usable nvcc is found, and sets TENFILL_HAS_CUDA.

set(TENFILL_HAS_CUDA OFF)
if(NOT TENFILL_CUDA)
  return()
endif()

# The nvcc that CMake would take. Its version is read first, since an old one often cannot even
# compile CMake's test program with today's g++.
if(CMAKE_CUDA_COMPILER)
  set(nvcc ${CMAKE_CUDA_COMPILER})
elseif(DEFINED ENV{CUDACXX})
  get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS ignored)
else()
  find_program(nvcc nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
endif()
if(NOT nvcc)
  message(STATUS "No nvcc was found, so tenfill is built for the CPU alone")
  return()
endif()

execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.0)
  message(WARNING "${nvcc} is of CUDA ${CMAKE_MATCH_1}, so tenfill is built for the CPU alone. "
                  "For a GPU, set CUDACXX to an nvcc of CUDA 12.0 or later.")
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that following the advice works in this build folder.
  message(WARNING "${nvcc} cannot compile a test program, so tenfill is built for the CPU alone. "
                  "If g++ is too new for it, set CUDAHOSTCXX to an older one, such as g++-12.")
  return()
endif()

# Machine code for each generation from Turing to Blackwell that this toolkit knows. Any other card
# has the driver compile the PTX, which therefore must not be newer than any of those.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  set(architectures "")
  foreach(number IN ITEMS 75 80 86 89 90 100 120)
    if(known MATCHES "sm_${number}\n")
      list(APPEND architectures ${number}-real)
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} 90-virtual CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(TENFILL_HAS_CUDA ON)
