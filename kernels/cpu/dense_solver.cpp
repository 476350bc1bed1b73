#include "cpu/dense_solver.hpp"

#include <algorithm>
#include <utility>

#include "cpu/row_queue.hpp"

namespace tenfill::cpu {

DenseSolver::DenseSolver(const Problem& problem, std::vector<std::uint32_t> counts, int threads)
    : geometry_(problem.geometry),
      shard_(problem.shard),
      counts_(std::move(counts)),
      threads_(threads),
      cube_(problem, threads),
      sums_(geometry_.rows() * sums_stride(geometry_), 0.0F) {}

/// X^T X, where X holds the window of an axis's rows and then a column of ones.
std::vector<double> DenseSolver::products(const float* point, std::size_t axis,
                                          const Window& window) const {
  constexpr std::size_t kChunkRows = 256;
  constexpr std::size_t kMostTasks = 32;
  const std::size_t rows = axis == shard_.axis() ? shard_.own_rows() : geometry_.shape[axis];
  const std::size_t side = window.width + 1;
  const std::size_t padded = round_up(side, Geometry::kRowAlignment);
  const float* first = point + geometry_.first_row(axis) * geometry_.stride() + window.first;
  const std::size_t tasks = std::clamp<std::size_t>(divide_up(rows, kChunkRows), 1, kMostTasks);
  std::vector<std::vector<double>> parts(tasks, std::vector<double>(side * side));
  parallel_for(tasks, threads_, [&](std::size_t task) {
    Buffer<float> chunk(kChunkRows * padded, 1.0F);
    Buffer<float> product(side * padded);
    for (std::size_t begin = task * kChunkRows; begin < rows; begin += tasks * kChunkRows) {
      const std::size_t count = std::min(kChunkRows, rows - begin);
      for (std::size_t n = 0; n < count; ++n) {
        std::copy_n(first + (begin + n) * geometry_.stride(), window.width, &chunk[n * padded]);
      }
      multiply({side, count, padded, chunk.data(), 1, padded, chunk.data(), padded, product.data(),
                padded});
      for (std::size_t c = 0; c < side; ++c) {
        for (std::size_t d = 0; d < side; ++d) parts[task][c * side + d] += product[c * padded + d];
      }
    }
  });
  for (std::size_t task = 1; task < tasks; ++task) {
    std::ranges::transform(parts[0], parts[task], parts[0].begin(), std::plus());
  }
  shard_.team_across(axis).sum(std::span(parts[0]));
  return std::move(parts[0]);
}

/// Over all pairs of rows p and q of the other two axes, a slope is a sum of products p_a q_b. So
/// the sum of two slopes' product falls apart into sums over p and sums over q.
Buffer<float> DenseSolver::full_gram(const float* point, const Window& window) const {
  const std::vector<double> p = products(point, (window.axis + 1) % kAxes, window);
  const std::vector<double> q = products(point, (window.axis + 2) % kAxes, window);
  const std::size_t one = window.width;
  const std::size_t side = window.width + 1;
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> terms(window.width);
  for (std::size_t c = 0; c < window.width; ++c) {
    if (window.first + c < geometry_.pairwise_rank) terms[c] = {{c, one}, {one, c}};
    if (window.first + c == geometry_.pairwise_rank) terms[c] = {{one, one}};
    if (window.first + c > geometry_.pairwise_rank) terms[c] = {{c, c}};
  }
  Buffer<float> gram(window.width * window.width);
  for (std::size_t at = 0; at < gram.size(); ++at) {
    double sum = 0;
    for (const auto& [a, b] : terms[at / window.width]) {
      for (const auto& [c, d] : terms[at % window.width]) sum += p[a * side + c] * q[b * side + d];
    }
    gram[at] = static_cast<float>(sum);
  }
  return gram;
}

Errors DenseSolver::solve(const WindowTarget& target) {
  const Window& window = target.window;
  const float* point = target.point;
  constexpr std::size_t kGrain = 64;
  const Errors errors =
      cube_.accumulate(point, std::array{Quantity::kResiduals}, window.axis, sums_.data());
  const Buffer<float> gram = full_gram(point, window);
  const std::size_t stride = geometry_.stride();
  const std::size_t first = geometry_.first_row(window.axis);
  if (shard_.shares(window.axis)) {
    shard_.team().sum(
        std::span(sums_).subspan(2 * first * stride, 2 * geometry_.shape[window.axis] * stride));
  }
  const double cells = shard_.whole(geometry_).cells_per_row(window.axis);
  parallel_ranges(geometry_.shape[window.axis], kGrain, threads_, [&](auto begin, auto end) {
    RowQueue queue(target, kDenseSweeps);
    for (std::size_t row = first + begin; row < first + end; ++row) {
      if (counts_[row] == 0) continue;
      const float share = std::max(static_cast<float>(counts_[row] / cells), kLeastGramShare);
      float* equations = queue.room();
      std::ranges::transform(gram, equations, [&](float cell) { return share * cell; });
      *std::copy_n(&sums_[2 * row * stride + window.first], window.width, &equations[gram.size()]) =
          static_cast<float>(counts_[row]);
      queue.add(row, equations);
    }
    queue.flush();
  });
  return errors;
}

}  // namespace tenfill::cpu
