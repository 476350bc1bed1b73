#include "runtime/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>

// oneTBB and not OpenMP, whose loops end only when every thread has turned up. A step has several
// loops of under a millisecond, so there one busy core slows a whole fit many times over.

namespace tenfill {

int thread_count(int threads) {
  return threads > 0 ? threads : tbb::this_task_arena::max_concurrency();
}

void parallel_for(std::size_t tasks, int threads, const std::function<void(std::size_t)>& work) {
  if (tasks <= 1 || thread_count(threads) == 1) {
    for (std::size_t task = 0; task < tasks; ++task) work(task);
    return;
  }
  std::atomic<std::size_t> next_task = 0;
  std::mutex error_mutex;
  std::exception_ptr error;
  std::size_t failed_task = tasks;
  const auto take_tasks = [&](std::size_t /*worker*/) {
    for (std::size_t task = next_task++; task < tasks; task = next_task++) {
      try {
        work(task);
      } catch (...) {
        const std::scoped_lock lock(error_mutex);
        if (task < failed_task) {
          failed_task = task;
          error = std::current_exception();
        }
      }
    }
  };
  tbb::parallel_for(std::size_t{0}, std::min<std::size_t>(tasks, thread_count(threads)), take_tasks,
                    tbb::simple_partitioner());
  if (error) std::rethrow_exception(error);
}

}  // namespace tenfill
