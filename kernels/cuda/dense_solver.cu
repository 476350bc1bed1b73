#include "cuda/dense_solver.cuh"

namespace tenfill::cuda {
namespace {

/// With ones in the bias column, a slope is p_c q_c, or p_c q_bias + p_bias q_c in a pairwise
/// column. So over all pairs of rows p and q, the sum of two slopes' product falls apart into cells
/// of P^T P and Q^T Q.
__global__ void __launch_bounds__(kThreads)
    full_gram_kernel(const float* p, const float* q, WindowTarget target, float* gram) {
  const auto at = static_cast<unsigned>(thread_number());
  if (at >= target.width * target.width) return;
  const unsigned bias = target.columns.pairwise_rank;
  const unsigned c = target.first + at / target.width;
  const unsigned d = target.first + at % target.width;
  const auto term = [&](unsigned p_c, unsigned q_c, unsigned p_d, unsigned q_d) {
    return p[p_c * target.columns.stride + p_d] * q[q_c * target.columns.stride + q_d];
  };
  const auto times_d = [&](unsigned p_c, unsigned q_c) {
    return d < bias ? term(p_c, q_c, d, bias) + term(p_c, q_c, bias, d) : term(p_c, q_c, d, d);
  };
  gram[at] = c < bias ? times_d(c, bias) + times_d(bias, c) : times_d(c, c);
}

struct DenseRows {
  std::size_t first, count;
  float cells;  ///< Of each row.
  const std::uint32_t* entries;
  const float* sums;
};

/// A warp takes a row.
__global__ void __launch_bounds__(kThreads, 4)
    solve_dense_rows_kernel(DenseRows rows, const float* gram, WindowTarget target) {
  if (thread_number() / kWarp >= rows.count) return;
  const std::size_t row = rows.first + thread_number() / kWarp;
  const auto entries = static_cast<float>(rows.entries[row]);
  if (entries == 0) return;
  solve_row(target, row,
            {gram, target.width, fmaxf(entries / rows.cells, kLeastGramShare),
             rows.sums + 2 * row * target.columns.stride + target.first, entries, kDenseSweeps});
}

}  // namespace

DenseSolver::DenseSolver(const Problem& problem, std::span<const std::uint32_t> counts,
                         const Stream& stream)
    : geometry_(problem.geometry),
      shard_(problem.shard),
      cube_(problem, 1, stream),
      counts_(stream.upload(counts)),
      sums_(stream.zeros<float>(2 * geometry_.size())),
      products_(2 * geometry_.stride() * geometry_.stride()),
      gram_(kWindowColumns * kWindowColumns) {}

void DenseSolver::multiply_rows(const Stream& stream, std::size_t axis, float* product) {
  const std::size_t size = products_.size() / 2;
  if (axis == shard_.axis() && shard_.own_rows() == 0) {
    stream.clear(product, size);
  } else {
    cube_.multiply_rows(0, stream, axis, product);
  }
  staging_.sum(shard_.team_across(axis), product, size, stream);
}

void DenseSolver::solve(const Stream& stream, std::size_t axis, const WindowTarget& target,
                        Errors* parts) {
  cube_.prepare(0, stream, target.point);
  cube_.accumulate(0, stream, Cube::Quantity::kResiduals, axis, target.point, sums_.data(), parts);
  if (shard_.shares(axis)) {
    const std::size_t size = 2 * geometry_.stride();
    staging_.sum(shard_.team(), sums_.data() + geometry_.first_row(axis) * size,
                 geometry_.shape[axis] * size, stream);
  }
  float* p = products_.data();
  float* q = p + products_.size() / 2;
  if (target.first == 0) {
    multiply_rows(stream, (axis + 1) % kAxes, p);
    multiply_rows(stream, (axis + 2) % kAxes, q);
  }
  run_per_item(full_gram_kernel, target.width * target.width, stream, p, q, target, gram_.data());
  const DenseRows rows = {geometry_.first_row(axis), geometry_.shape[axis],
                          static_cast<float>(shard_.whole(geometry_).cells_per_row(axis)),
                          counts_.data(), sums_.data()};
  run_per_item(solve_dense_rows_kernel, rows.count * kWarp, stream, rows, gram_.data(), target);
}

}  // namespace tenfill::cuda
