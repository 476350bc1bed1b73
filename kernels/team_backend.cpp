#include "team_backend.hpp"

#include <algorithm>
#include <cstring>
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

/// Calls `use(place, count)` for the stretches of a row's equations that are sent: the Gram matrix
/// from its diagonal to the right, and then the descent direction with the weight.
template <class Use>
void for_sent_stretches(std::size_t width, const Use& use) {
  for (std::size_t row = 0; row < width; ++row) use(row * width + row, width - row);
  use(width * width, width + 1);
}

constexpr std::size_t sent_size(std::size_t width) { return width * (width + 1) / 2 + width + 1; }

/// Leaves what is sent of so many rows at the start of their equations.
void pack_equations(float* equations, std::size_t rows, std::size_t width) {
  float* to = equations;
  for (std::size_t row = 0; row < rows; ++row, equations += equations_size(width)) {
    for_sent_stretches(width, [&](std::size_t place, std::size_t count) {
      std::memmove(std::exchange(to, to + count), equations + place, count * sizeof(float));
    });
  }
}

void add_packed(const float* packed, std::size_t width, float* equations) {
  for_sent_stretches(width, [&](std::size_t place, std::size_t count) {
    for (float& number : std::span(equations + place, count)) number += *packed++;
  });
}

void mirror_gram(std::size_t width, float* gram) {
  for (std::size_t row = 1; row < width; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      gram[row * width + column] = gram[column * width + row];
  }
}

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
  inbox_.resize((ranks - 1) * slice_rows_ * sent_size(window_columns(geometry_)));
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
    add_up(slices, window.width, outbox);
    solve(slices[team.rank()]);
  }
}

void EquationRounds::add_up(std::span<const Slice> slices, std::size_t width, float* outbox) {
  constexpr std::size_t kGrain = 16;
  Team& team = shard_.team();
  const Slice& own = slices[team.rank()];
  const std::size_t from_each = own.rows.count * sent_size(width);
  parallel_for(team.size(), threads_, [&](std::size_t rank) {
    if (rank != team.rank())
      pack_equations(outbox + slices[rank].offset, slices[rank].rows.count, width);
  });
  Team::Outgoing to;
  Team::Incoming from;
  std::size_t received = 0;
  for (std::size_t rank = 0; rank < team.size(); ++rank) {
    const auto& [rows, offset] = slices[rank];
    const std::size_t count = rank == team.rank() ? 0 : from_each;
    to.push_back(as_bytes(std::span(outbox + offset, rows.count * sent_size(width))));
    from.push_back(as_writable_bytes(std::span(inbox_).subspan(received, count)));
    received += count;
  }
  team.exchange(to, from);
  parallel_ranges(own.rows.count, kGrain, threads_, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      float* equations = outbox + own.offset + row * equations_size(width);
      for (std::size_t start = 0; start < received; start += from_each)
        add_packed(&inbox_[start + row * sent_size(width)], width, equations);
      mirror_gram(width, equations);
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
