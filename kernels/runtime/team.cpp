#include "tenfill/team.hpp"

#include <algorithm>

#include "runtime/stopwatch.hpp"

namespace tenfill {
namespace {

class Alone final : public Team {
 public:
  Alone() : Team({}) {}

 private:
  void add_up(Numbers /*numbers*/) override {}
  void transfer(const Outgoing& /*to*/, const Incoming& /*from*/) override {}
};

}  // namespace

Team& Team::alone() {
  static Alone team;
  return team;
}

void Team::sum(Numbers numbers) {
  if (size() == 1) return;
  Stopwatch stopwatch;
  roll_call();
  traffic_.waiting_seconds += stopwatch.lap();
  add_up(numbers);
  traffic_.exchanging_seconds += stopwatch.lap();
  const std::size_t bytes = std::visit([](auto span) { return span.size_bytes(); }, numbers);
  traffic_.bytes += static_cast<double>(2 * bytes * (size() - 1)) / static_cast<double>(size());
}

void Team::exchange(const Outgoing& to, const Incoming& from) {
  if (size() == 1) return;
  Stopwatch stopwatch;
  roll_call();
  traffic_.waiting_seconds += stopwatch.lap();
  transfer(to, from);
  traffic_.exchanging_seconds += stopwatch.lap();
  for (std::size_t other = 0; other < size(); ++other) {
    if (other != rank()) traffic_.bytes += static_cast<double>(to[other].size());
  }
}

void Team::call_roll(int status, const std::string& message) {
  std::uint64_t failures = status != 0 ? 1 : 0;
  add_up(std::span(&failures, 1));
  if (failures == 0) return;

  std::vector<std::uint64_t> statuses(size());
  statuses[rank()] = status;
  add_up(std::span(statuses));
  const std::size_t first =
      std::ranges::find_if(statuses, [](std::uint64_t one) { return one != 0; }) - statuses.begin();
  std::uint64_t length = rank() == first ? message.size() : 0;
  add_up(std::span(&length, 1));
  std::string text = rank() == first ? message : std::string(length, '\0');
  Outgoing to(size());
  Incoming from(size());
  if (rank() == first) std::ranges::fill(to, as_bytes(std::span(text)));
  from[first] = as_writable_bytes(std::span(text));
  transfer(to, from);
  throw TeamFailure(first, static_cast<int>(statuses[first]), text);
}

}  // namespace tenfill
