#pragma once

#include <memory>
#include <string>

#include "backend.hpp"
#include "plan.hpp"
#include "sheet_worker.hpp"

// Every function here throws DeviceError, with the true cause, if it cannot do its work.

namespace tenfill::cuda {

/// At least 1.
int device_count();

/// The card's name, compute capability and memory.
std::string describe(int device);

/// Makes it the calling thread's device.
void select_device(int device);

/// Does the slow part of a process's first use of the card: it starts CUDA, and cuBLAS if the path
/// may need it. Any thread may call it.
void start_device(int device, Path path);

/// The file from which cuBLAS is loaded. This needs no GPU.
std::string cublas_file();

/// A plan leaves this much memory free, for what no plan can count: CUDA rounds allocations up to
/// whole pages, loads kernels on their first use, and keeps graphs.
inline constexpr std::size_t kUnplannedBytes = 256 << 20;

/// Plans for `streams` concurrent trials and `sets` parameter sets in the card's free memory.
Plan plan(const Problem& problem, Path path, int device, std::size_t streams, std::size_t sets);

/// It takes the memory of `sets` parameter sets at once, so a fit with no more cannot run out.
std::unique_ptr<Backend> make_backend(const Problem& problem, Path path, int device,
                                      std::size_t streams, std::size_t sets = 0);

std::unique_ptr<SheetWorker> make_sheet_worker(const SheetSetting& setting, int device);

}  // namespace tenfill::cuda
