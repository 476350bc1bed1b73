#include "runtime/collectives.hpp"

#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

enum class ErrorKind : std::uint8_t { kNone, kInput, kDeviceMemory, kDevice };

}  // namespace

std::vector<std::uint64_t> of_each_rank(Team& team, std::uint64_t own) {
  std::vector<std::uint64_t> numbers(team.size());
  numbers[team.rank()] = own;
  team.sum(std::span(numbers));
  return numbers;
}

std::vector<std::uint64_t> swap_sizes(Team& team, const std::vector<std::uint64_t>& sizes) {
  std::vector<std::uint64_t> theirs = sizes;
  Team::Outgoing to;
  Team::Incoming from;
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    to.push_back(as_bytes(std::span(&sizes[rank], 1)));
    from.push_back(as_writable_bytes(std::span(&theirs[rank], 1)));
  }
  team.exchange(to, from);
  return theirs;
}

void share_tasks(Team& team, std::size_t tasks, int threads,
                 const std::function<void(std::size_t)>& work) {
  parallel_for(tasks, threads, [&](std::size_t task) {
    if (task % team.size() == team.rank()) work(task);
  });
}

void pass_on(Team& team, std::size_t from, std::span<const std::byte> bytes, std::size_t to,
             std::span<std::byte> room) {
  Team::Outgoing outgoing(team.size());
  Team::Incoming incoming(team.size());
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    if (to != rank && to != kEveryRank) continue;
    if (team.rank() == from) outgoing[rank] = bytes;
    if (team.rank() == rank) incoming[from] = room;
  }
  if (!outgoing[team.rank()].empty()) std::ranges::copy(bytes, room.begin());
  team.exchange(outgoing, incoming);
}

void together(Team& team, const std::function<void()>& work) {
  ErrorKind kind = ErrorKind::kNone;
  std::string message;
  const auto note = [&](ErrorKind found, const std::exception& error) {
    kind = found;
    message = error.what();
  };
  try {
    work();
  } catch (const InputError& error) {
    note(ErrorKind::kInput, error);
  } catch (const DeviceMemoryError& error) {
    note(ErrorKind::kDeviceMemory, error);
  } catch (const DeviceError& error) {
    note(ErrorKind::kDevice, error);
  }
  const std::vector<std::uint64_t> kinds = of_each_rank(team, static_cast<std::uint64_t>(kind));
  const auto first = std::ranges::find_if(kinds, [](std::uint64_t one) { return one != 0; });
  if (first == kinds.end()) return;

  if (&*first != &kinds[team.rank()]) message.clear();
  const std::vector<char> text = joined<char>(team, message);
  message.assign(text.begin(), text.end());
  kind = static_cast<ErrorKind>(*first);
  if (kind == ErrorKind::kInput) throw InputError(message);
  if (first != kinds.begin())
    message = "rank " + std::to_string(first - kinds.begin()) + ": " + message;
  if (kind == ErrorKind::kDeviceMemory) throw DeviceMemoryError(message);
  throw DeviceError(message);
}

}  // namespace tenfill
