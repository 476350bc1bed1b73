// Linked once against the real CUDA back end, and once against the emulated one.

#include "conformance/gpu.hpp"
#include "conformance/suite.hpp"

namespace tenfill {
namespace {

Subject subject(const char* name, Path path) {
  const auto make = [=](const Problem& problem, int streams) {
    return cuda::make_backend(problem, path, 0, streams);
  };
  return {name, path, make, gpu_obstacle};
}

INSTANTIATE_TEST_SUITE_P(Cuda, Conformance,
                         testing::Values(subject("Tables", Path::kTables),
                                         subject("Entries", Path::kEntries)),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tenfill
