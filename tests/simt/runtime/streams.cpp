// Streams, events and graphs.

#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/handles.hpp"
#include "runtime/schedule.hpp"

namespace tenfill::simt {
namespace {

struct Capture {
  Schedule schedule;
  std::uint64_t origin;
  std::optional<std::thread::id> thread;  ///< Of a thread-local capture.
  bool spoiled = false;
  bool ended = false;
};

struct Stream {
  static constexpr const char* kInvalid = "the default stream, or of a destroyed one";
  std::uint64_t queue;
  int device;
  std::shared_ptr<Capture> capture;
};

struct Event {
  static constexpr const char* kInvalid = "an event that does not exist";
  int device;
  Mark mark;
  std::shared_ptr<Capture> capture;  ///< The one that it was last recorded in.
};

struct Graph {
  static constexpr const char* kInvalid = "a graph that does not exist";
  std::shared_ptr<const Schedule> schedule;
};

using Streams = Handles<cudaStream_t, Stream>;
using Events = Handles<cudaEvent_t, Event>;
using Graphs = Handles<cudaGraph_t, Graph>;
using Executables = Handles<cudaGraphExec_t, Graph>;

std::uint64_t streams_created = 0;

Schedule& pending() { return lasting<Schedule>(); }

Schedule& schedule_of(const Stream& stream) {
  return stream.capture ? stream.capture->schedule : pending();
}

void run_until(Mark goal) {
  if (pending().reached(goal)) return;
  const DeviceAccess access;
  pending().run_until(goal, context().machine.order);
}

cudaError_t spoil(Capture& capture, cudaError_t error) {
  capture.spoiled = true;
  return error;
}

bool spoil_captures(bool of_all_threads) {
  const std::thread::id caller = std::this_thread::get_id();
  bool any = false;
  for (auto& [handle, stream] : Streams::all()) {
    if (stream->capture && (of_all_threads || stream->capture->thread.value_or(caller) == caller))
      any = stream->capture->spoiled = true;
  }
  return any;
}

cudaError_t wait_for(Stream& stream, const Event& event) {
  if (event.mark.queue == 0) return cudaSuccess;  // Never recorded.
  if (event.capture && event.capture->ended) return cudaErrorCapturedEvent;
  if (stream.capture && stream.capture != event.capture) {
    return spoil(*stream.capture,
                 event.capture ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureIsolation);
  }
  stream.capture = event.capture;  // Waiting for a captured event forks the capture.
  schedule_of(stream).add_wait(stream.queue, event.mark);
  return cudaSuccess;
}

cudaError_t end_capture(const Stream& origin, cudaGraph_t* graph) {
  *graph = nullptr;
  const std::shared_ptr<Capture> capture = origin.capture;
  if (!capture) return cudaErrorIllegalState;
  if (capture->origin != origin.queue) return spoil(*capture, cudaErrorStreamCaptureUnmatched);
  capture->ended = true;
  for (auto& [handle, stream] : Streams::all()) {
    if (stream->capture == capture) stream->capture = nullptr;
  }
  if (capture->spoiled) return cudaErrorStreamCaptureInvalidated;
  if (!capture->schedule.joins_into(origin.queue)) return cudaErrorStreamCaptureUnjoined;
  *graph = Graphs::create({std::make_shared<Schedule>(std::move(capture->schedule))});
  return cudaSuccess;
}

template <class Registry, class Handle>
cudaError_t destroy(Handle handle) {
  return runtime_call([&] {
    Registry::destroy(handle);
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const Stream& target = Streams::get(stream);
  if (target.capture && target.capture->spoiled) return cudaErrorStreamCaptureInvalidated;
  schedule_of(target).add_work(target.queue, std::move(work));
  return cudaSuccess;
}

cudaError_t synchronize(cudaStream_t stream) {
  const Stream& target = Streams::get(stream);
  if (interrupt_captures()) return cudaErrorStreamCaptureUnsupported;
  run_until(pending().end_of(target.queue));
  return cudaSuccess;
}

void finish_all_work() {
  if (pending().empty()) return;
  const DeviceAccess access;
  pending().run_all(context().machine.order);
}

int device_of(cudaStream_t stream) { return Streams::get(stream).device; }
bool is_capturing(cudaStream_t stream) { return Streams::get(stream).capture != nullptr; }

bool interrupt_captures() { return spoil_captures(/*of_all_threads=*/false); }

cudaError_t synchronize_device() {
  if (spoil_captures(/*of_all_threads=*/true)) return cudaErrorStreamCaptureUnsupported;
  finish_all_work();
  return cudaSuccess;
}

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return runtime_call([&] {
    *stream = Streams::create({++streams_created, current_device()});
    return cudaSuccess;
  });
}

// Its queued work still runs.
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy<Streams>(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return runtime_call([&] { return synchronize(stream); });
}

cudaError_t cudaDeviceSynchronize() { return runtime_call(synchronize_device); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return runtime_call([&] { return wait_for(Streams::get(stream), Events::get(event)); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return runtime_call([&] {
    *event = Events::create({current_device()});
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy<Events>(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call([&] {
    const Stream& source = Streams::get(stream);
    Event& target = Events::get(event);
    if (target.device != source.device) return cudaErrorInvalidResourceHandle;
    target.mark = schedule_of(source).end_of(source.queue);
    target.capture = source.capture;
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return runtime_call([&] {
    const Event& target = Events::get(event);
    if (target.capture) return spoil(*target.capture, cudaErrorCapturedEvent);
    if (interrupt_captures()) return cudaErrorStreamCaptureUnsupported;
    run_until(target.mark);
    return cudaSuccess;
  });
}

// The relaxed mode is held to the rules of the global one.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return runtime_call([&] {
    Stream& origin = Streams::get(stream);
    if (origin.capture) return cudaErrorIllegalState;
    origin.capture = std::make_shared<Capture>(Capture{.origin = origin.queue});
    if (mode == cudaStreamCaptureModeThreadLocal)
      origin.capture->thread = std::this_thread::get_id();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return runtime_call([&] { return end_capture(Streams::get(stream), graph); });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  return runtime_call([&] {
    if (!grant_allocation()) return cudaErrorMemoryAllocation;
    *executable = Executables::create(Graphs::get(graph));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return runtime_call([&] {
    if (const auto& capture = Streams::get(stream).capture) {
      return spoil(*capture, cudaErrorStreamCaptureUnsupported);
    }
    return enqueue(stream, [schedule = Executables::get(executable).schedule] {
      ++context().counters.graph_launches;
      Schedule(*schedule).run_all(context().machine.order);
    });
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy<Graphs>(graph); }

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return destroy<Executables>(executable);
}

}  // extern "C"
}  // namespace tenfill::simt
