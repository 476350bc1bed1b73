#include "harness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "data/labels.hpp"
#include "data/split.hpp"
#include "runtime/stopwatch.hpp"
#include "tenfill/io.hpp"
#include "tenfill/train.hpp"

namespace tenfill::bench {

Workload::Workload(std::span<char*> arguments) : tensor(read_tensor(arguments[0])) {
  require_modes(tensor.labels.size(), kAxes);
  const bool given = arguments.size() > 1;
  const Split split = split_entries({0}, tensor, {.valid_share = given ? 0 : 0.125});
  valid.assign(split.valid.begin(), split.valid.end());
  if (given) {
    const Tensor file = read_tensor(arguments[1]);
    const RowMap to_train = match_rows(TensorPart(file), TensorPart(tensor));
    for (const Entry& entry : file.entries) {
      if (const Index index = to_train(entry.index); is_known(index)) {
        valid.push_back({index, entry.value});
      }
    }
  }
  const Shape shape = TensorPart(tensor).shape();
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    seeds[axis] = seeds_of_rows(tensor.labels[axis], axis, 0);
  problem = make_problem({shape, kDefaultRank}, split.train, 0);
  problem.valid = valid;
  start = initial_parameters(problem, seeds, 0);
}

double median_seconds(const std::function<void()>& work, double seconds) {
  work();
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 3 || all.seconds() < seconds;) {
    const Stopwatch one;
    work();
    times.push_back(one.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Timing time_round(Backend& backend, const Workload& workload, std::size_t trials, std::size_t steps,
                  double seconds) {
  std::vector<std::unique_ptr<Parameters>> sets;
  const auto new_set = [&] { return sets.emplace_back(backend.allocate()).get(); };
  Parameters* start = new_set();
  backend.upload(workload.start, *start);

  const bool plain = steps == 1;
  const Update update = {
      .momentum = plain ? 0 : 0.9F, .lambda = kLambda, .root = plain ? 1U : 2U, .floor = kFloor};
  std::vector<Trial> round;
  while (round.size() < trials) {
    const std::array outputs = {new_set(), new_set()};
    Trial& trial = round.emplace_back(Trial{{start, start, outputs[0], update}});
    for (std::size_t n = 1; n < steps; ++n) {
      trial.push_back({trial.back().next, trial.back().current, outputs[n % 2], update});
    }
  }
  Timing timing;
  timing.seconds =
      median_seconds([&] { timing.error = backend.run(round).front().valid.squared; }, seconds);
  return timing;
}

bool tables_are_feasible(const Problem& problem) {
  constexpr double kMostCells = 2e9;
  return problem.geometry.cells() <= kMostCells;
}

const char* path_name(Path path) { return path == Path::kTables ? "tables" : "entries"; }

int run_on_files(int argc, char** argv, const std::function<void(std::span<char*>)>& benchmark) {
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: {} TRAIN [VALID]\n", argv[0]);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    benchmark(std::span(argv, argc).subspan(1));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

int run(int argc, char** argv, const std::function<void(const Workload&)>& benchmark) {
  return run_on_files(argc, argv, [&](std::span<char*> files) {
    const Workload workload(files);
    const Problem& problem = workload.problem;
    fmt::print("{}, rank {}, {} training and {} validation entries\n",
               fmt::join(problem.geometry.shape, " x "), problem.geometry.pairwise_rank,
               problem.train.size(), problem.valid.size());
    benchmark(workload);
  });
}

}  // namespace tenfill::bench
