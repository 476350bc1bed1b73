#include "team_backend.hpp"

#include <algorithm>
#include <utility>

#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

class TeamBackend final : public Backend {
 public:
  TeamBackend(std::unique_ptr<Backend> local, Team& team) : local_(std::move(local)), team_(team) {}

  std::unique_ptr<Parameters> allocate() override { return local_->allocate(); }
  void upload(std::span<const float> values, Parameters& to) override {
    local_->upload(values, to);
  }
  Buffer<float> download(const Parameters& from) override { return local_->download(from); }

  /// Every step waits for the team.
  bool overlaps_trials() const override { return false; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes = local_->run(trials);
    for (Outcome& outcome : outcomes) {
      std::array errors = {outcome.train, outcome.valid};
      sum_fields<Errors>(team_, errors);
      outcome.train = errors[0];
      outcome.valid = errors[1];
      if (!outcome.moments.empty()) sum_fields<Moments>(team_, outcome.moments);
    }
    return outcomes;
  }

 private:
  std::unique_ptr<Backend> local_;
  Team& team_;
};

}  // namespace

std::unique_ptr<Backend> make_team_backend(std::unique_ptr<Backend> local, Team& team) {
  if (team.size() == 1) return local;
  return std::make_unique<TeamBackend>(std::move(local), team);
}

EquationRounds::EquationRounds(const Problem& problem, std::size_t round_bytes, int threads)
    : shard_(problem.shard), geometry_(problem.geometry), threads_(threads) {
  if (shard_.is_whole() || !problem.alternating) return;
  const std::vector<std::uint32_t> counts = problem.moving_counts();
  const std::size_t ranks = shard_.team().size();
  const std::size_t size = equations_size(window_columns(geometry_));
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const auto [first, rows] = geometry_.rows_of(axis);
    covers_[axis] =
        shard_.shares(axis) && std::ranges::max(std::span(counts).subspan(first, rows)) > 0;
    if (covers_[axis]) slice_rows_ = std::max(slice_rows_, divide_up(rows, ranks));
  }
  slice_rows_ = std::min(slice_rows_, divide_up(round_bytes, ranks * size * sizeof(float)));
  outbox_size_ = ranks * slice_rows_ * size;
  inbox_.resize((ranks - 1) * slice_rows_ * size);
}

void EquationRounds::run(const Window& window, float* outbox,
                         const std::function<void(std::span<const Slice>)>& write,
                         const std::function<void(const Slice&)>& solve) {
  const Team& team = shard_.team();
  const std::size_t size = equations_size(window.width);
  const std::size_t most_rows = divide_up(geometry_.shape[window.axis], team.size());
  for (std::size_t done = 0; done < most_rows; done += slice_rows_) {
    std::vector<Slice> slices;
    for (std::size_t rank = 0, offset = 0; rank < team.size(); ++rank) {
      const RowSpan duty = shard_.duty(geometry_, window.axis, rank);
      slices.push_back({{duty.first + done, std::min(slice_rows_, duty.count - done)}, offset});
      offset += slices.back().rows.count * size;
    }
    write(slices);
    add_up(slices, size, outbox);
    solve(slices[team.rank()]);
  }
}

void EquationRounds::add_up(std::span<const Slice> slices, std::size_t size, float* outbox) {
  constexpr std::size_t kGrain = 1 << 12;
  Team& team = shard_.team();
  const auto floats_of = [&](const Slice& slice) {
    return std::span(outbox + slice.offset, slice.rows.count * size);
  };
  const std::span<float> own = floats_of(slices[team.rank()]);
  Team::Outgoing to;
  Team::Incoming from;
  std::size_t received = 0;
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    const std::size_t count = rank == team.rank() ? 0 : own.size();
    to.push_back(as_bytes(floats_of(slices[rank])));
    from.push_back(as_writable_bytes(std::span(inbox_).subspan(received, count)));
    received += count;
  }
  team.exchange(to, from);
  parallel_ranges(own.size(), kGrain, threads_, [&](std::size_t begin, std::size_t end) {
    for (std::size_t start = 0; start < received; start += own.size()) {
      for (std::size_t at = begin; at < end; ++at) own[at] += inbox_[start + at];
    }
  });
}

void EquationRounds::share_solutions(std::size_t axis, float* rows) const {
  Team& team = shard_.team();
  const std::size_t stride = geometry_.stride();
  Team::Incoming from;
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    const RowSpan duty = shard_.duty(geometry_, axis, rank);
    from.push_back(as_writable_bytes(
        std::span(rows + (duty.first - geometry_.first_row(axis)) * stride, duty.count * stride)));
  }
  team.exchange({team.size(), from[team.rank()]}, from);
}

}  // namespace tenfill
