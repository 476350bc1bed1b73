# Finds every library, and names the packages of all that are missing at once.

set(missing_packages "")

# The other arguments are those of find_package.
macro(tenfill_find debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

tenfill_find(libcli11-dev CLI11)
tenfill_find(libhowardhinnant-date-dev date)
tenfill_find(libeigen3-dev Eigen3 NO_MODULE)
tenfill_find(libfmt-dev fmt)
tenfill_find(libhwy-dev hwy)
tenfill_find(libtbb-dev TBB)
tenfill_find(nlohmann-json3-dev nlohmann_json)
tenfill_find(robin-map-dev tsl-robin-map)
tenfill_find(zlib1g-dev ZLIB)

# Only libarchive's three unpackers are used. Its shared library would also load XML, ICU and
# cryptography, which take 35 MB, so the static one is preferred.
find_library(LibArchive_LIBRARY NAMES libarchive.a archive)
tenfill_find(libarchive-dev LibArchive)
tenfill_find(libbz2-dev BZip2)
tenfill_find(liblzma-dev LibLZMA)
find_library(ZSTD_LIBRARY zstd)
if(NOT ZSTD_LIBRARY)
  list(APPEND missing_packages libzstd-dev)
endif()

# libzip's own CMake package fails unless its command-line tools are installed too.
find_path(LIBZIP_INCLUDE_DIR zip.h)
find_library(LIBZIP_LIBRARY zip)
if(NOT LIBZIP_INCLUDE_DIR OR NOT LIBZIP_LIBRARY)
  list(APPEND missing_packages libzip-dev)
endif()

set(TENFILL_HAS_MPI OFF)
if(TENFILL_MPI AND NOT SKBUILD)
  set(MPI_CXX_SKIP_MPICXX ON)  # Only its C interface is used.
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  set(TENFILL_HAS_MPI ${MPI_CXX_FOUND})
  if(NOT MPI_CXX_FOUND)
    message(STATUS "No MPI was found (libopenmpi-dev), so tenfill-mpi is not built")
  endif()
endif()
if(TENFILL_BINDINGS)
  tenfill_find(python3-dev Python 3.10 COMPONENTS Interpreter Development.Module)
endif()
if(TENFILL_TESTS)
  tenfill_find("libgtest-dev;libgmock-dev" GTest)
  tenfill_find(librapidcheck-dev rapidcheck)
  if(TENFILL_HAS_CUDA)
    tenfill_find(libboost-context-dev Boost COMPONENTS context)
  endif()
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "tenfill needs development packages that are missing. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n")
endif()
