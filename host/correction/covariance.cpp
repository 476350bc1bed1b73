#include "correction/covariance.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>
#include <ranges>

#include "cpu/correction.hpp"
#include "cpu/simd.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// A batch of columns of an unfolding, in rising order. It moves their cells to and from lanes.
class Tile {
 public:
  Tile(const Unfolding& unfolding, std::span<const std::size_t> columns)
      : unfolding_(unfolding), count_(columns.size()) {
    // A division for each column would cost a short one as much as all else.
    for (std::size_t n = 0, place = 0; n < count_; ++n) {
      if (n == 0 || columns[n] != columns[n - 1] + 1) {
        cells_[n] = unfolding.first_cell(columns[n]);
        place = columns[n] % unfolding.step;
        continue;
      }
      const bool wraps = ++place == unfolding.step;
      cells_[n] = cells_[n - 1] + 1 + (wraps ? (unfolding.rows - 1) * unfolding.step : 0);
      if (wraps) place = 0;
    }
    is_contiguous_ = cells_[count_ - 1] == cells_[0] + kBatchCells - 1 && count_ == kBatchCells;
  }

  std::size_t count() const { return count_; }

  /// Lanes beyond the last column get 0.
  void read(const Buffer<float>& field, Lanes* rows) const {
    for (std::size_t row = 0; row < unfolding_.rows; ++row) {
      const float* from = &field[row * unfolding_.step];
      if (is_contiguous_) {
        std::copy_n(from + cells_[0], kBatchCells, rows[row].begin());
        continue;
      }
      if (count_ < kBatchCells) rows[row] = {};
      for (std::size_t n = 0; n < count_; ++n) rows[row][n] = from[cells_[n]];
    }
  }

  void write(const Lanes* rows, Buffer<float>& field) const {
    for (std::size_t row = 0; row < unfolding_.rows; ++row) {
      float* to = &field[row * unfolding_.step];
      if (is_contiguous_) {
        std::ranges::copy(rows[row], to + cells_[0]);
        continue;
      }
      for (std::size_t n = 0; n < count_; ++n) to[cells_[n]] = rows[row][n];
    }
  }

 private:
  Unfolding unfolding_;
  std::size_t count_;
  std::array<std::size_t, kBatchCells> cells_{};  ///< Those of the first row.
  bool is_contiguous_;
};

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic>;

/// Some columns of a field, evenly spread, with zeros below them up to a multiple of 8 rows.
Matrix sample_columns(const Buffer<float>& field, const Unfolding& unfolding) {
  constexpr std::size_t kMostColumns = 1 << 14;
  const std::size_t columns = field.size() / unfolding.rows;
  const std::size_t tiles = divide_up(columns, kBatchCells);
  const std::size_t taken = std::min(tiles, kMostColumns / kBatchCells);
  Matrix sample = Matrix::Zero(static_cast<Eigen::Index>(round_up(unfolding.rows, 8)),
                               static_cast<Eigen::Index>(taken * kBatchCells));
  std::vector<Lanes> rows(unfolding.rows);
  Eigen::Index count = 0;
  for (std::size_t n = 0; n < taken; ++n) {
    const std::size_t first = n * tiles / taken * kBatchCells;
    std::array<std::size_t, kBatchCells> numbers{};
    std::iota(numbers.begin(), numbers.end(), first);
    const Tile tile(unfolding, std::span(numbers).first(std::min(kBatchCells, columns - first)));
    tile.read(field, rows.data());
    for (std::size_t lane = 0; lane < tile.count(); ++lane, ++count) {
      float* column = sample.col(count).data();
      for (std::size_t row = 0; row < rows.size(); ++row) column[row] = rows[row][lane];
    }
  }
  sample.conservativeResize(Eigen::NoChange, count);
  return sample;
}

/// sample x its transpose, in blocks that stay in the cache.
Matrix gram_of(const Matrix& sample) {
  constexpr Eigen::Index kBlock = 128;
  const auto rows = static_cast<std::size_t>(sample.rows());
  Matrix gram = Matrix::Zero(sample.rows(), sample.rows());
  for (Eigen::Index first = 0; first < sample.cols(); first += kBlock) {
    const float* block = sample.col(first).data();
    const auto columns = static_cast<std::size_t>(std::min(kBlock, sample.cols() - first));
    cpu::multiply({rows, columns, rows, block, 1, rows, block, rows, gram.data(), rows, true});
  }
  return gram;
}

/// Gauss-Jordan elimination, by blocks, of a positive definite matrix whose side is a multiple
/// of 8. Eigen is built for the oldest processors, and would take several times as long.
void invert(Matrix& matrix) {
  constexpr Eigen::Index kBlock = 32;
  const auto side = static_cast<std::size_t>(matrix.rows());
  for (Eigen::Index first = 0; first < matrix.rows(); first += kBlock) {
    const Eigen::Index width = std::min(kBlock, matrix.rows() - first);
    const Matrix pivot =
        matrix.block(first, first, width, width).llt().solve(Matrix::Identity(width, width));
    const Matrix across = matrix.middleRows(first, width);
    Matrix down = -matrix.middleCols(first, width) * pivot;
    const auto depth = static_cast<std::size_t>(width);
    cpu::multiply(
        {side, depth, side, across.data(), depth, 1, down.data(), side, matrix.data(), side, true});
    matrix.middleRows(first, width) = pivot * across;
    down.middleRows(first, width) = pivot;
    matrix.middleCols(first, width) = down;
  }
}

Normal fit_normal(const Sheet& sheet, const Unfolding& unfolding, std::size_t field) {
  // Values share most of their variance, and residuals little of theirs.
  const float ridge = field == kValueField ? 0.01F : 0.25F;
  const auto rows = static_cast<Eigen::Index>(unfolding.rows);
  Matrix sample = sample_columns(sheet.fields[field], unfolding);
  const auto columns = static_cast<float>(sample.cols());
  Eigen::VectorXf means = Eigen::VectorXf::Zero(sample.rows());
  if (field == kValueField) means = sample * Eigen::VectorXf::Constant(sample.cols(), 1 / columns);
  sample.colwise() -= means;
  Matrix matrix = gram_of(sample) / columns;
  // A row that hardly varied in the sample may do so elsewhere.
  const float least = 1e-4F * matrix.diagonal().mean() + 1e-18F;
  const Eigen::VectorXf deviations = (matrix.diagonal().array() + least).sqrt();
  matrix.array() /= (deviations * deviations.transpose()).array();
  // Correlations from few columns are mostly chance.
  matrix.diagonal().fill(1 + ridge + 2 * static_cast<float>(rows) / columns);
  invert(matrix);
  matrix.conservativeResize(rows, rows);
  const Eigen::VectorXf roots = matrix.diagonal().cwiseSqrt();
  matrix.array() /= (roots * roots.transpose()).array();
  const Eigen::VectorXf units = deviations.head(rows).cwiseQuotient(roots);
  return {{means.data(), means.data() + rows},
          {units.begin(), units.end()},
          {matrix.data(), matrix.data() + matrix.size()}};
}

void sum_columns(std::span<const Lanes> residuals, const Lanes* missing,
                 std::span<const std::size_t> columns, std::vector<FibreSums>& to) {
  Fibre sums{};
  for (std::size_t row = 0; row < residuals.size(); ++row) {
#pragma omp simd
    for (std::size_t n = 0; n < kBatchCells; ++n) {
      const float is_seen = 1 - missing[row][n];
      sums.count[n] += is_seen;
      sums.residuals[n] += is_seen * residuals[row][n];
      sums.sizes[n] += is_seen * std::abs(residuals[row][n]);
    }
  }
  for (std::size_t n = 0; n < columns.size(); ++n)
    to[columns[n]] = {sums.count[n], sums.residuals[n], sums.sizes[n]};
}

void estimate(const Normal& normal, std::span<Lanes> cells, const Lanes* missing, std::size_t steps,
              Lanes* scratch) {
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const float mean = normal.means[row];
    const float inverse = 1 / normal.units[row];
    for (float& cell : cells[row]) cell = (cell - mean) * inverse;
  }
  cpu::condition({cells.size(), normal.precision.data(), missing, cells.data()}, steps, scratch);
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const float mean = normal.means[row];
    const float unit = normal.units[row];
    for (float& cell : cells[row]) cell = mean + unit * cell;
  }
}

void cross_columns(Sheet& sheet, std::size_t direction, const std::vector<std::size_t>& columns,
                   const Layout& layout, const Normals& normals, int threads) {
  constexpr std::size_t kTaskCells = 1 << 15;
  const Unfolding& unfolding = layout.unfoldings[direction];
  const std::size_t rows = unfolding.rows;
  const std::size_t fields = count_fields(layout.sources, direction);
  sheet.crossed.resize(normals.size());
  Sheet::Crossed& crossed = sheet.crossed[direction];
  crossed.columns.resize(sheet.base.size() / rows);
  sheet.view.crossed[direction] = {unfolding, crossed.columns.data()};
  for (std::size_t field = 0; field < fields; ++field) {
    crossed.estimates[field].resize(sheet.base.size());
    sheet.view.crossed[direction].estimates[field] = crossed.estimates[field].data();
  }
  const std::size_t grain = round_up(divide_up(kTaskCells, rows), kBatchCells);
  parallel_ranges(columns.size(), grain, threads, [&](std::size_t begin, std::size_t end) {
    Buffer<Lanes> room(5 * rows);
    const std::span<Lanes> cells(room.data(), rows);
    Lanes* missing = &room[rows];
    for (std::size_t first = begin; first < end; first += kBatchCells) {
      const std::span own(&columns[first], std::min(kBatchCells, end - first));
      const Tile tile(unfolding, own);
      tile.read(sheet.missing, missing);
      for (std::size_t field = 0; field < fields; ++field) {
        tile.read(sheet.fields[field], cells.data());
        if (field == kResidualField) sum_columns(cells, missing, own, crossed.columns);
        estimate(normals[direction][field], cells, missing, layout.solver_steps, &room[2 * rows]);
        tile.write(cells.data(), crossed.estimates[field]);
      }
    }
  });
}

}  // namespace

Normals fit_normals(const Context& context, const Sheet& sample, const Layout& layout) {
  Normals normals(layout.unfoldings.size());
  share_tasks(context.team, normals.size() * kFields, context.threads, [&](std::size_t task) {
    const std::size_t direction = task / kFields;
    if (const std::size_t field = task % kFields; field < count_fields(layout.sources, direction))
      normals[direction][field] = fit_normal(sample, layout.unfoldings[direction], field);
  });
  for (auto& [means, units, precision] : std::views::join(normals))
    join_lists(context.team, means, units, precision);
  return normals;
}

void cross_panels(Sheet& sheet, std::span<const std::uint64_t> panels, const Layout& layout,
                  const Normals& normals, int threads) {
  for (std::size_t direction = 0; direction < normals.size(); ++direction) {
    const std::size_t in_panel = layout.panel_cells() / layout.unfoldings[direction].rows;
    std::vector<std::size_t> columns(panels.size() * in_panel);
    for (std::size_t n = 0; n < panels.size(); ++n) {
      const std::span own(&columns[n * in_panel], in_panel);
      std::iota(own.begin(), own.end(), sheet.place_of(panels[n]) * in_panel);
    }
    cross_columns(sheet, direction, columns, layout, normals, threads);
  }
}

void cross_cells(Sheet& sheet, std::span<const std::size_t> cells, const Layout& layout,
                 const Normals& normals, int threads) {
  for (std::size_t direction = 0; direction < normals.size(); ++direction) {
    std::vector<std::size_t> columns(cells.size());
    std::ranges::transform(cells, columns.begin(), [&](std::size_t cell) {
      return layout.unfoldings[direction].column_of(cell);
    });
    std::ranges::sort(columns);
    columns.erase(std::ranges::unique(columns).begin(), columns.end());
    cross_columns(sheet, direction, columns, layout, normals, threads);
  }
}

}  // namespace tenfill
