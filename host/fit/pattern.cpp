#include "fit/pattern.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "cpu/group.hpp"
#include "cpu/simd.hpp"
#include "data/random.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

constexpr std::size_t kBlockRows = 256;

/// Cuts an axis into few enough tasks for each to keep a sum of its own.
std::size_t rows_of_task(std::size_t rows) { return round_up(divide_up(rows, 32), kBlockRows); }

/// Gram-Schmidt, by way of the Cholesky factor. A column that earlier ones explain becomes about 0.
void orthonormalise(RowMatrix& matrix, Team& team, int threads) {
  using Square = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  constexpr double kAboveRounding = 1e-5;
  const auto width = static_cast<Eigen::Index>(matrix.width);
  const std::vector<double> products =
      inner_products(matrix, matrix.numbers.data(), matrix.width, team, threads);
  Square gram = Eigen::Map<const Square>(products.data(), width, width);
  gram.diagonal() = (1 + kAboveRounding) * gram.diagonal().array() + 1e-20;
  const Square inverse = gram.llt().matrixU().solve(Square::Identity(width, width));
  multiply_rows(matrix, {inverse.data(), products.size()}, matrix.numbers.data(), threads);
}

/// For each row of one axis, the rows of another in which its entries lie.
class Partners {
 public:
  Partners(const Problem& problem, std::size_t axis, std::size_t other, int threads)
      : partners_(problem.train.size()),
        starts_(cpu::group_entries(
            problem.train, problem.geometry.shape[axis], threads,
            [&](const Entry& entry) { return entry.index[axis]; },
            [&](const Entry& entry, std::size_t at) { partners_[at] = entry.index[other]; })) {}

  /// Sets each row of `to` to the sum of its partners' rows of `from`.
  void add_up(const RowMatrix& from, RowMatrix& to, int threads) const {
    parallel_ranges(to.rows, kBlockRows, threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        cpu::sum_rows(from.numbers.data(), from.width,
                      std::span(partners_).subspan(starts_[row], starts_[row + 1] - starts_[row]),
                      &to.numbers[row * to.width]);
      }
    });
  }

 private:
  Buffer<std::uint32_t> partners_;
  std::vector<std::size_t> starts_;
};

class PatternMaker {
 public:
  PatternMaker(const Problem& problem, int threads) : problem_(problem), threads_(threads) {}

  /// `write(its count, its number among those of all ranks, its numbers)` fills a trained row.
  template <class Write>
  void for_rows(std::size_t axis, RowMatrix& matrix, const Write& write) const {
    const std::vector<std::uint32_t> places = problem_.shard.places();
    parallel_ranges(matrix.rows, kBlockRows, threads_, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const std::span numbers(&matrix.numbers[row * matrix.width], matrix.width);
        if (const std::uint32_t count = problem_.counts[problem_.geometry.first_row(axis) + row])
          write(static_cast<float>(count), axis == problem_.shard.axis() ? places[row] : row,
                numbers);
      }
    });
  }

  RowMatrix zeros(std::size_t axis, std::size_t width) const {
    const std::size_t rows = problem_.geometry.shape[axis];
    RowMatrix matrix = {rows, width, Buffer<float>(rows * width)};
    parallel_ranges(rows, rows_of_task(rows), threads_, [&](std::size_t begin, std::size_t end) {
      std::fill_n(&matrix.numbers[begin * width], (end - begin) * width, 0.0F);
    });
    return matrix;
  }

  /// Subspace iteration on the matrix of counts, whose rows and columns are each divided by the
  /// fourth root of their totals. Otherwise the most active ids would have the vectors to
  /// themselves.
  std::array<RowMatrix, 2> singular_vectors(std::array<std::size_t, 2> axes,
                                            std::size_t width) const {
    constexpr std::size_t kProducts = 7;
    std::array vectors = {zeros(axes[0], width), zeros(axes[1], width)};
    const std::array partners = {Partners(problem_, axes[0], axes[1], threads_),
                                 Partners(problem_, axes[1], axes[0], threads_)};
    const auto damp = [&](std::size_t side) {
      for_rows(axes[side], vectors[side], [](float count, std::size_t, std::span<float> numbers) {
        const float factor = 1 / std::sqrt(std::sqrt(count));
        for (float& number : numbers) number *= factor;
      });
    };
    for_rows(axes[1], vectors[1], [](float, std::size_t row, std::span<float> numbers) {
      Random random(mix(row));
      for (float& number : numbers) number = static_cast<float>(random.uniform(-1, 1));
    });
    for (std::size_t product = 0; product < kProducts; ++product) {
      const std::size_t side = product % 2;
      partners[side].add_up(vectors[1 - side], vectors[side], threads_);
      if (problem_.shard.shares(axes[side])) problem_.team().sum(std::span(vectors[side].numbers));
      damp(side);
      // Once in each round trip is enough, and the shorter axis is the cheaper.
      if (side == 1) orthonormalise(vectors[1], problem_.shard.team_across(axes[1]), threads_);
      damp(side);
    }
    return vectors;
  }

 private:
  const Problem& problem_;
  int threads_;
};

}  // namespace

Pattern::Pattern(const Problem& problem, int threads) {
  constexpr std::size_t kMostFeatures = 64;
  constexpr std::size_t kRowsForOneFeature = 8;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const auto [first, rows] = problem.geometry.rows_of(axis);
    const auto untrained = std::ranges::count(std::span(problem.counts).subspan(first, rows), 0);
    trained_rows[axis] = total(problem.shard.team_across(axis), std::uint64_t{rows - untrained});
    used[axis] = std::min(kPlainFeatures, trained_rows[axis] / kRowsForOneFeature);
  }
  const PatternMaker maker(problem, threads);
  const auto [longest, middle, shortest] = problem.axes_by_importance();
  const std::size_t affordable =
      std::min(trained_rows[longest], trained_rows[middle]) / kRowsForOneFeature;
  const std::size_t width =
      std::min(kMostFeatures, affordable - affordable % Geometry::kRowAlignment);
  if (width > 0) {
    std::array<RowMatrix, 2> vectors = maker.singular_vectors({longest, middle}, width);
    features[longest] = std::move(vectors[0]);
    features[middle] = std::move(vectors[1]);
    used[longest] = used[middle] = width;
  }
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (features[axis].width == 0) features[axis] = maker.zeros(axis, Geometry::kRowAlignment);
    // The plain features push the two least important vectors out.
    maker.for_rows(axis, features[axis], [&](float count, std::size_t, std::span<float> numbers) {
      std::ranges::copy_backward(numbers.first(numbers.size() - kPlainFeatures), numbers.end());
      const std::array<float, kPlainFeatures> plain = {1, std::log1p(count)};
      std::copy_n(plain.begin(), std::min(used[axis], kPlainFeatures), numbers.begin());
    });
    orthonormalise(features[axis], problem.shard.team_across(axis), threads);
  }
}

std::vector<double> inner_products(const RowMatrix& left, const float* right, std::size_t width,
                                   Team& team, int threads) {
  const std::size_t size = left.width * width;
  const std::size_t grain = rows_of_task(left.rows);
  std::vector<double> sums(divide_up(left.rows, grain) * size);
  parallel_ranges(left.rows, grain, threads, [&](std::size_t begin, std::size_t end) {
    Buffer<float> block(size);
    double* own = &sums[begin / grain * size];
    for (std::size_t row = begin; row < end; row += kBlockRows) {
      cpu::multiply({left.width, std::min(kBlockRows, end - row), width,
                     &left.numbers[row * left.width], 1, left.width, right + row * width, width,
                     block.data(), width});
      std::ranges::transform(block, std::span(own, block.size()), own, std::plus());
    }
  });
  for (std::size_t at = size; at < sums.size(); ++at) sums[at % size] += sums[at];
  sums.resize(size);
  team.sum(std::span(sums));
  return sums;
}

void multiply_rows(const RowMatrix& left, std::span<const double> right, float* product,
                   int threads) {
  Buffer<float> factors(right.size());
  std::ranges::transform(right, factors.begin(), [](double x) { return static_cast<float>(x); });
  const std::size_t width = right.size() / left.width;
  parallel_ranges(left.rows, rows_of_task(left.rows), threads,
                  [&](std::size_t begin, std::size_t end) {
                    Buffer<float> block(kBlockRows * width);
                    for (std::size_t row = begin; row < end; row += kBlockRows) {
                      const std::size_t rows = std::min(kBlockRows, end - row);
                      cpu::multiply({rows, left.width, width, &left.numbers[row * left.width],
                                     left.width, 1, factors.data(), width, block.data(), width});
                      std::copy_n(block.begin(), rows * width, product + row * width);
                    }
                  });
}

}  // namespace tenfill
