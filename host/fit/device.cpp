// The one file that knows which back ends there are.

#include "fit/device.hpp"

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <tuple>

#include "correction/device_check.hpp"
#include "cpu/cpu_backend.hpp"
#include "cuda/cuda_backend.hpp"
#include "fit/fit.hpp"
#include "fit/self_check.hpp"
#include "fit/steering.hpp"
#include "model/ready_parts.hpp"
#include "runtime/collectives.hpp"
#include "runtime/memory_limit.hpp"
#include "team_backend.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// From so many entries on, `auto` starts CUDA while they are read, and so at no cost. With fewer
/// it may well stay on the CPU, and reading is soon over.
constexpr std::size_t kLeastEntriesForAuto = 2'000'000;

/// The message of the DeviceError that `work` throws; empty if it throws none.
std::string device_problem(const std::function<void()>& work) try {
  work();
  return "";
} catch (const DeviceError& error) {
  return error.what();
}

#ifdef TENFILL_WITH_CUDA

/// A GPU pays when the CPU would need longer for a typical fit than CUDA needs to start. The number
/// of threads plays no part, since it must not change the model.
bool gpu_pays(const Problem& problem, const Recipe& recipe, const Plan& cpu_plan) {
  const double steps =
      std::min(problem.alternating ? kTypical.alternating_steps : kTypical.other_steps,
               static_cast<double>(recipe.max_iterations * most_trials(recipe)));
  return problem.train_count() >= kLeastEntriesForAuto ||
         cpu_plan.cost.seconds * steps / kTypical.cores > kTypical.start_seconds;
}

/// A check that has passed is not run again in this process.
void check_gpu(int number, StepKind kind, Path path) {
  static std::mutex mutex;
  static std::set<std::tuple<int, StepKind, Path>> passed;
  const std::scoped_lock lock(mutex);
  if (passed.contains({number, kind, path})) return;
  const auto make_backend = [&](const Problem& tiny) {
    return cuda::make_backend(tiny, path, number, /*streams=*/1);
  };
  if (!passes_self_check(make_backend, kind, path)) {
    throw DeviceError(fmt::format("GPU {} gave wrong results in the self-check", number));
  }
  passed.emplace(number, kind, path);
}

/// The ranks on a machine take its GPUs in turn, from the one that was asked for.
int own_gpu(int first, const Team& team) {
  const int count = cuda::device_count();
  return first < count ? (first + static_cast<int>(team.seat().local_rank)) % count : first;
}

/// Takes all work on, unchecked.
class Gpu : public CorrectionDevice {
 public:
  explicit Gpu(int number) : number_(number) {}

  bool takes_on(double /*seconds*/) const override { return true; }
  bool is_optional() const override { return false; }
  std::unique_ptr<SheetWorker> make_worker(const SheetSetting& setting) const override {
    return cuda::make_sheet_worker(setting, number_);
  }

 private:
  int number_;
};

void check_correction(int number) {
  constexpr float kTolerance = 2e-3F;
  static std::mutex mutex;
  static std::set<int> passed;
  const std::scoped_lock lock(mutex);
  if (passed.contains(number)) return;
  if (!(difference_to_cpu(std::make_shared<Gpu>(number)) < kTolerance))
    throw DeviceError(fmt::format("GPU {} gave wrong results in the self-check", number));
  passed.insert(number);
}

/// The GPU that was asked for, which is started and checked when work first pays for that.
class AskedGpu final : public CorrectionDevice {
 public:
  AskedGpu(Device device, bool is_started, const Team& team)
      : device_(device), is_started_(is_started), team_(team) {}

  bool takes_on(double seconds) const override {
    constexpr double kSecondsOfCall = 0.04;  // For its memory, its streams and its copies.
    const double overhead = kSecondsOfCall + (is_started_ ? 0 : kTypical.start_seconds);
    if (is_optional() && seconds < overhead) return false;
    check_correction(own_gpu(device_.number, team_));
    return true;
  }

  bool is_optional() const override { return device_.kind == Device::Kind::kAuto; }

  std::unique_ptr<SheetWorker> make_worker(const SheetSetting& setting) const override {
    return cuda::make_sheet_worker(setting, own_gpu(device_.number, team_));
  }

 private:
  Device device_;
  bool is_started_;
  const Team& team_;
};

std::shared_ptr<const CorrectionDevice> asked_gpu(Device device, bool is_started,
                                                  const Team& team) {
  return std::make_shared<AskedGpu>(device, is_started, team);
}

PlacedBackend place_on_gpu(const Problem& problem, const Recipe& recipe) {
  const int number = own_gpu(recipe.device.number, problem.team());
  const bool overlapped = problem.shard.is_whole();
  const std::size_t streams = overlapped ? most_trials(recipe) : 1;
  const std::size_t sets = parameter_sets(recipe, overlapped);
  const Plan plan = cuda::plan(problem, recipe.path, number, streams, sets);
  check_gpu(number, step_kind(problem), plan.path);
  return {cuda::make_backend(problem, plan.path, number, streams, sets),
          {{Device::Kind::kCuda, number}, plan.path}};
}

void start_gpu(Device device, Path path, const Team& team) {
  const int number = own_gpu(device.number, team);
  cuda::start_device(number, path);
  // cuBLAS loads its kernels at its first product, which takes longer than any later self-check.
  if (path == Path::kEntries) return;
  check_correction(number);
  check_gpu(number, StepKind::kAlternating, Path::kTables);
}

std::string cublas_file() { return cuda::cublas_file(); }

void list_gpus(std::vector<DeviceStatus>& devices) {
  for (int number = 0, count = cuda::device_count(); number < count; ++number) {
    DeviceStatus status{.name = device_name({Device::Kind::kCuda, number})};
    status.problem = device_problem([&] {
      status.description = cuda::describe(number);
      for (const Path path : {Path::kEntries, Path::kTables}) {
        for (const StepKind kind : {StepKind::kPlain, StepKind::kGeneral, StepKind::kAlternating})
          check_gpu(number, kind, path);
      }
      check_correction(number);
    });
    devices.push_back(status);
  }
}

#else

[[noreturn]] void refuse_gpu() {
  throw DeviceError("this build has no CUDA back end, which needs nvcc 12.0 or later");
}
bool gpu_pays(const Problem& /*problem*/, const Recipe& /*recipe*/, const Plan& /*cpu_plan*/) {
  refuse_gpu();
}
PlacedBackend place_on_gpu(const Problem& /*problem*/, const Recipe& /*recipe*/) { refuse_gpu(); }
void start_gpu(Device /*device*/, Path /*path*/, const Team& /*team*/) { refuse_gpu(); }
std::shared_ptr<const CorrectionDevice> asked_gpu(Device device, bool /*is_started*/,
                                                  const Team& /*team*/) {
  if (device.kind == Device::Kind::kCuda) refuse_gpu();
  return nullptr;
}
std::string cublas_file() { refuse_gpu(); }
void list_gpus(std::vector<DeviceStatus>& /*devices*/) { refuse_gpu(); }

#endif

PlacedBackend place_on_cpu(const Problem& problem, const Plan& plan, double memory, int threads) {
  if (plan.cost.bytes > memory) {
    throw InputError(fmt::format(
        "training needs {:.0f} bytes of memory, and {} has {:.0f} beside the data; a lower ⟦rank⟧ "
        "or fewer ⟦particles⟧ need less",
        plan.cost.bytes, problem.shard.is_whole() ? "this machine" : "a rank", memory));
  }
  return {cpu::make_backend(problem, plan.path, threads), {{Device::Kind::kCpu}, plan.path}};
}

PlacedBackend place_together(Team& team, const std::function<PlacedBackend()>& place) {
  PlacedBackend placed{};
  together(team, [&] { placed = place(); });
  placed.backend = make_team_backend(std::move(placed.backend), team);
  return placed;
}

}  // namespace

double memory_beside(const Team& team, std::span<const Entry> entries) {
  return std::min(machine_memory() / static_cast<double>(team.seat().local_size) -
                      static_cast<double>(entries.size_bytes()),
                  address_space_left());
}

PlacedBackend place_backend(const Context& context, const Problem& problem, const Recipe& recipe) {
  Team& team = context.team;
  const auto on_gpu = [&] { return place_on_gpu(problem, recipe); };
  if (recipe.device.kind == Device::Kind::kCuda) return place_together(team, on_gpu);

  const double memory = memory_beside(team, problem.train);
  const Plan plan = cpu::plan(problem, recipe.path, parameter_sets(recipe, false), memory);
  std::string reason;
  if (recipe.device.kind == Device::Kind::kAuto) {
    reason = "the data are too small to repay starting a GPU";
    try {
      if (on_any_rank(team, gpu_pays(problem, recipe, plan))) return place_together(team, on_gpu);
    } catch (const DeviceError& error) {
      reason = error.what();
    }
  }
  PlacedBackend placed =
      place_together(team, [&] { return place_on_cpu(problem, plan, memory, context.threads); });
  placed.placement.reason = reason;
  return placed;
}

std::optional<PlacedBackend> place_if_it_fits(const Context& context, const Problem& problem,
                                              const Recipe& recipe) try {
  return place_backend(context, problem, recipe);
} catch (const InputError&) {
  return std::nullopt;
} catch (const DeviceMemoryError&) {
  return std::nullopt;
}

std::shared_ptr<const CorrectionDevice> correction_device(Device device, std::size_t entries,
                                                          const Team& team) {
  if (device.kind == Device::Kind::kCpu) return nullptr;
  return asked_gpu(device, entries >= kLeastEntriesForAuto, team);
}

ReadyModel::ReadyModel(const Model& model, Device device)
    : parts_(std::make_shared<ReadyParts>(model, std::nullopt, correction_device(device))) {}

double bytes_on_cpu(const Problem& problem, const Recipe& recipe) {
  return cpu::plan(problem, recipe.path, parameter_sets(recipe, false), machine_memory())
      .cost.bytes;
}

std::string device_name(const Device& device) {
  return device.kind == Device::Kind::kCuda ? fmt::format("cuda:{}", device.number) : "cpu";
}

std::vector<DeviceStatus> list_devices() {
  std::vector<DeviceStatus> devices = {
      {"cpu", fmt::format("{} threads, {}, {:.1f} GiB", thread_count(0), cpu::instruction_set(),
                          machine_memory() / 0x1p30)}};
  if (const std::string problem = device_problem([&] { list_gpus(devices); }); !problem.empty())
    devices.push_back({.name = "cuda", .problem = problem});
  device_problem([&] {
    for (DeviceStatus& gpu : std::span(devices).subspan(1)) gpu.cublas = cublas_file();
  });
  return devices;
}

std::jthread start_device(Device device, Path path, std::size_t entries, const Team& team) {
  if (device.kind == Device::Kind::kCpu ||
      (device.kind == Device::Kind::kAuto && entries < kLeastEntriesForAuto)) {
    return {};
  }
  // Whatever fails here fails again when the fit asks for the GPU, and is reported there.
  return std::jthread([=, &team] { device_problem([&] { start_gpu(device, path, team); }); });
}

}  // namespace tenfill
