#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

namespace tenfill {

/// The number of threads that a `threads` setting stands for: 0 means all available cores.
int thread_count(int threads);

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return divide_up(value, multiple) * multiple;
}

/// Calls `work(task)` for each task in [0, tasks), in any order. If tasks throw, the exception of
/// the lowest one is rethrown. A result is the same for any number of threads as long as the tasks
/// are cut by the data alone and their parts are combined in task order.
void parallel_for(std::size_t tasks, int threads, const std::function<void(std::size_t)>& work);

/// Calls `work(begin, end)` for consecutive ranges of `grain` items that cover [0, count).
template <class Work>
void parallel_ranges(std::size_t count, std::size_t grain, int threads, const Work& work) {
  parallel_for(divide_up(count, grain), threads,
               [&](std::size_t task) { work(task * grain, std::min(count, (task + 1) * grain)); });
}

/// The items that `work(begin, end, items)` adds for each such range, in the order of the ranges.
template <class List, class Work>
List parallel_collect(std::size_t count, std::size_t grain, int threads, const Work& work) {
  std::vector<List> parts(divide_up(count, grain));
  parallel_ranges(count, grain, threads, [&](std::size_t begin, std::size_t end) {
    List own;
    work(begin, end, own);
    parts[begin / grain] = std::move(own);
  });
  List all;
  for (const List& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// The sum of `work(task)` over the tasks, taken in their order.
template <class Work>
auto parallel_sum(std::size_t tasks, int threads, const Work& work) {
  using Sum = std::invoke_result_t<Work, std::size_t>;
  std::vector<Sum> parts(tasks);
  parallel_for(tasks, threads, [&](std::size_t task) { parts[task] = work(task); });
  Sum sum{};
  for (const Sum& part : parts) sum += part;
  return sum;
}

}  // namespace tenfill
