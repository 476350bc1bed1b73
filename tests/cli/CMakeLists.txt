tenfill_test(cli_test SOURCES answers_test.cpp any_shape_test.cpp commands_test.cpp compare_test.cpp
             hinge_test.cpp lost_work_test.cpp misread_test.cpp process.cpp train_test.cpp wide_test.cpp
             LIBRARIES tenfill nlohmann_json::nlohmann_json LABEL cli)
target_include_directories(cli_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(cli_test PRIVATE TENFILL_PROGRAM="$<TARGET_FILE:tenfill_cli>"
                           TENFILL_CASES="${PROJECT_SOURCE_DIR}/tests/cases"
                           TENFILL_VERSION="${PROJECT_VERSION}")
add_dependencies(cli_test tenfill_cli)

if(TENFILL_HAS_MPI)
  target_sources(cli_test PRIVATE mpi_test.cpp)
  target_compile_definitions(cli_test PRIVATE TENFILL_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                             TENFILL_MPI_PROGRAM="$<TARGET_FILE:tenfill_mpi>"
                             TENFILL_MPI_WITHOUT_THREADS="$<TARGET_FILE:mpi_without_threads>")
  add_library(mpi_without_threads MODULE mpi_without_threads.cpp)
  target_link_libraries(mpi_without_threads PRIVATE MPI::MPI_CXX)
  add_dependencies(cli_test tenfill_mpi mpi_without_threads)
  if(TENFILL_HAS_CUDA)
    target_compile_definitions(cli_test PRIVATE TENFILL_MPI_EMULATED="$<TARGET_FILE:tenfill_mpi_emulated>")
    add_dependencies(cli_test tenfill_mpi_emulated)
  endif()
endif()
