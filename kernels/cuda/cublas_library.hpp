#pragma once

#include <cublas_v2.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// cuBLAS is loaded on first use: linking it would slow every start, and fail where it is absent.

namespace tenfill::cuda {

/// The functions that tenfill uses. They are the same in cuBLAS 12 and 13, and cuBLAS has a CUDA
/// runtime of its own, so a build for either version can load the other.
struct CublasLibrary {
  std::string file;
  decltype(&cublasCreate_v2) create;
  decltype(&cublasSetStream_v2) set_stream;
  decltype(&cublasSetWorkspace_v2) set_workspace;
  decltype(&cublasSgemmStridedBatched) multiply;
  decltype(&cublasGetStatusString) status_text;
};

/// Loads it once, for as long as the process lives. Throws DeviceError if it cannot.
const CublasLibrary& cublas_library();

/// The folders off the loader's path in which pip, conda or a toolkit may have put cuBLAS, best
/// first. They are those of the installations that hold `own_files`, and then of those whose
/// programs are on `search_path`, which is how an environment is activated.
std::vector<std::filesystem::path> cublas_folders(
    const std::vector<std::filesystem::path>& own_files, std::string_view search_path);

}  // namespace tenfill::cuda
