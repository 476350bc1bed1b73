// Preloaded into tenfill-mpi, it makes MPI look like one that was built without threads.

#include <mpi.h>

// NOLINTNEXTLINE(readability-identifier-naming): MPI chose this name
int MPI_Init_thread(int* argc, char*** argv, int /*required*/, int* provided) {
  return PMPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, provided);
}
