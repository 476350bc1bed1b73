// The one file that calls MPI. It checks no result: by default, an error in MPI ends the job.

#include "mpi_team.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdio>

namespace tenfill {
namespace {

/// MPI counts in `int`, so long arrays go in parts.
template <class T, class Use>
void for_parts(std::span<T> items, std::size_t most_bytes, const Use& use) {
  while (!items.empty()) {
    const std::size_t count = std::min(items.size(), most_bytes / sizeof(T));
    use(items.data(), static_cast<int>(count));
    items = items.subspan(count);
  }
}

MPI_Datatype type_of(const float* /*numbers*/) { return MPI_FLOAT; }
MPI_Datatype type_of(const double* /*numbers*/) { return MPI_DOUBLE; }
MPI_Datatype type_of(const std::uint64_t* /*numbers*/) { return MPI_UINT64_T; }

template <auto Ask>
std::size_t number_in(MPI_Comm ranks) {
  int number = 0;
  Ask(ranks, &number);
  return number;
}

/// Ranks that are not bound to cores of their own would each start a thread on every core.
int share_of_cores(MPI_Comm machine) {
  cpu_set_t own{};
  if (sched_getaffinity(0, sizeof(own), &own) != 0) CPU_ZERO(&own);
  cpu_set_t all{};
  MPI_Allreduce(&own, &all, sizeof(own), MPI_BYTE, MPI_BOR, machine);
  const int share = CPU_COUNT(&all) / static_cast<int>(number_in<MPI_Comm_size>(machine));
  return std::min(CPU_COUNT(&own), std::max(1, share));
}

Team::Seat take_seat() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) {
    std::fputs(
        "tenfill: this MPI allows no other threads in a process; use one that provides "
        "MPI_THREAD_FUNNELED\n",
        stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const Team::Seat seat = {.rank = number_in<MPI_Comm_rank>(MPI_COMM_WORLD),
                           .size = number_in<MPI_Comm_size>(MPI_COMM_WORLD),
                           .local_rank = number_in<MPI_Comm_rank>(machine),
                           .local_size = number_in<MPI_Comm_size>(machine),
                           .cores = share_of_cores(machine)};
  MPI_Comm_free(&machine);
  return seat;
}

class MpiTeam final : public Team {
 public:
  MpiTeam() : Team(take_seat()) {}
  ~MpiTeam() override { MPI_Finalize(); }

 private:
  void add_up(Numbers numbers) override {
    // MPI takes scratch memory for each call, and with this size that stays in the cache.
    constexpr std::size_t kMostBytes = 4 << 20;
    const auto reduce = [](auto* part, int count) {
      MPI_Allreduce(MPI_IN_PLACE, part, count, type_of(part), MPI_SUM, MPI_COMM_WORLD);
    };
    std::visit([&](auto all) { for_parts(all, kMostBytes, reduce); }, numbers);
  }

  void transfer(const Outgoing& to, const Incoming& from) override {
    constexpr std::size_t kMostBytes = 1 << 30;
    std::vector<MPI_Request> requests;
    // Each rank begins with its neighbours, so that not all send to the same one at once.
    for (std::size_t distance = 1; distance < size(); ++distance) {
      const auto source = static_cast<int>((rank() + size() - distance) % size());
      const auto target = static_cast<int>((rank() + distance) % size());
      for_parts(from[source], kMostBytes, [&](std::byte* part, int count) {
        MPI_Irecv(part, count, MPI_BYTE, source, 0, MPI_COMM_WORLD, &requests.emplace_back());
      });
      for_parts(to[target], kMostBytes, [&](const std::byte* part, int count) {
        MPI_Isend(part, count, MPI_BYTE, target, 0, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
};

}  // namespace

std::unique_ptr<Team> join_mpi_job() { return std::make_unique<MpiTeam>(); }

}  // namespace tenfill
