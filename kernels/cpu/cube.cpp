#include "cpu/cube.hpp"

#include <algorithm>

#include "cpu/path.hpp"
#include "cpu/row_passes.hpp"

namespace tenfill::cpu {
namespace {

constexpr float kNotObserved = NAN;

class CubePath final : public SumsPath {
 public:
  CubePath(const Problem& problem, int threads)
      : cube_(problem, threads), score_(problem, threads) {}

  Errors accumulate(const float* point, const Update& /*update*/, float* sums) override {
    return cube_.accumulate(point, std::array{Quantity::kValues, Quantity::kPredictions}, kAxes,
                            sums);
  }

  Errors validation_errors(const float* point) override { return score_(point); }

 private:
  Cube cube_;
  RowScorer score_;
};

}  // namespace

struct Cube::Values {
  Values(const Problem& problem, int threads) {
    const TableShape layout(problem.geometry);
    cells.resize(layout.blocks * layout.mask_words() * kBlock + kCubePrefetch);
    constexpr std::size_t kGrain = 1 << 19;
    parallel_ranges(cells.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
      std::fill_n(&cells[begin], end - begin, kNotObserved);
    });
    parallel_ranges(problem.train.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
      const TableShape shape = layout;  // A local copy cannot alias the stores below.
      for (const Entry& entry : problem.train.subspan(begin, end - begin)) {
        const std::size_t l = entry.index[shape.axes[0]];
        const std::size_t slice = l / kBlock * shape.sizes.middle_rows + entry.index[shape.axes[1]];
        const std::size_t line = slice * shape.sizes.short_rows + entry.index[shape.axes[2]];
        cells[line * kBlock + l % kBlock] = problem.scaled(entry.value);
      }
    });
  }

  Buffer<float> cells;  ///< [block][m][s][l]
};

/// One task's blocks. The pair tables write the sums, and the three-way columns are added to them.
class Cube::Task {
 public:
  Task(Cube& cube, std::size_t number, std::span<const Quantity> quantities, std::size_t axis)
      : cube_(cube),
        shape_(cube.shape_),
        width_(cube.width_),
        number_(number),
        axis_(axis),
        pair_scratch_(cube.tables_),
        scratch_(cube_scratch_size(shape_.sizes, width_)),
        factors_(kBlock * width_) {
    for (const Quantity quantity : quantities) {
      halves_.push_back({quantity, cube.crosses_[halves_.size()].begin_task(number),
                         Buffer<float>(shape_.block_size()), Buffer<float>(width_ * kBlock),
                         Buffer<float>(shape_.side_rows() * width_, 0.0F)});
      marginals_.push_back(halves_.back().marginals.data());
    }
  }

  Errors run(const float* point, float* sums) {
    Errors errors;
    for (auto block = shape_.first_block(number_); block < shape_.first_block(number_ + 1);
         ++block) {
      errors += add_block(point, block, sums);
    }
    for (std::size_t half = 0; half < halves_.size(); ++half) {
      add_columns(halves_[half].sides.data(), shape_.side_rows(), width_, 1, half,
                  cube_.tables_.side_sums(number_));
    }
    return errors;
  }

 private:
  struct Half {
    Quantity quantity;
    float* cross;
    Buffer<float> marginals, longest, sides;
  };

  Errors add_block(const float* point, std::size_t block, float* sums) {
    PairTables& tables = cube_.tables_;
    const std::size_t stride = cube_.geometry_.stride();
    const std::size_t row = tables.first_row(0) + block * kBlock;
    const std::size_t short_factors = shape_.sizes.middle_rows * width_;
    std::ranges::fill(factors_, 0.0F);
    cube_.copy_factors(point + row * stride, tables.block_rows(block), factors_.data());
    const CubeBlock cells = {shape_.sizes,
                             cube_.geometry_.cp_rank,
                             width_,
                             &cube_.values_->cells[block * shape_.mask_words() * kBlock],
                             factors_.data(),
                             cube_.side_factors_.data(),
                             cube_.side_factors_.data() + short_factors,
                             tables.block_tables(point, block, pair_scratch_)};
    const auto wanted = [&](std::size_t place, float* to) {
      return axis_ == kAxes || axis_ == shape_.axes[place] ? to : nullptr;
    };
    Errors errors;
    for (Half& half : halves_) {
      std::ranges::fill(half.marginals, 0.0F);
      std::ranges::fill(half.longest, 0.0F);
      errors += add_cube_block(
          cells, half.quantity,
          {shape_.tables(half.marginals.data(), half.cross), wanted(0, half.longest.data()),
           wanted(1, half.sides.data()), wanted(2, half.sides.data() + short_factors)},
          scratch_.data());
    }
    tables.multiply_back(point, number_, block, marginals_, pair_scratch_, sums);
    for (std::size_t half = 0; half < halves_.size(); ++half) {
      add_columns(halves_[half].longest.data(), tables.block_rows(block), 1, kBlock, half,
                  sums + row * 2 * stride);
    }
    return errors;
  }

  void add_columns(const float* from, std::size_t rows, std::size_t row_step,
                   std::size_t column_step, std::size_t half, float* sums) const {
    const Geometry& geometry = cube_.geometry_;
    for (std::size_t row = 0; row < rows; ++row) {
      float* to = sums + (2 * row + half) * geometry.stride() + geometry.first_cp_column();
      for (std::size_t r = 0; r < geometry.cp_rank; ++r)
        to[r] += from[row * row_step + r * column_step];
    }
  }

  Cube& cube_;
  const TableShape& shape_;
  std::size_t width_, number_, axis_;
  PairTables::Scratch pair_scratch_;
  Buffer<float> scratch_, factors_;
  std::vector<Half> halves_;
  std::vector<const float*> marginals_;
};

Cube::Cube(const Problem& problem, int threads)
    : geometry_(problem.geometry),
      tables_(geometry_, threads),
      shape_(tables_.shape()),
      width_(round_up(geometry_.cp_rank, Geometry::kRowAlignment)),
      entries_(static_cast<double>(problem.train.size())),
      threads_(threads),
      values_(shared_layout<Values>(problem, threads)),
      side_factors_(shape_.side_rows() * width_, 0.0F),
      crosses_(problem.alternating ? 1 : 2, CrossMarginal(shape_)) {}

void Cube::copy_factors(const float* rows, std::size_t count, float* to) const {
  for (std::size_t n = 0; n < count; ++n) {
    std::copy_n(rows + n * geometry_.stride() + geometry_.first_cp_column(), geometry_.cp_rank,
                to + n * width_);
  }
}

Errors Cube::accumulate(const float* point, std::span<const Quantity> quantities, std::size_t axis,
                        float* sums) {
  const std::size_t stride = geometry_.stride();
  tables_.prepare_sides(point);
  copy_factors(point + tables_.first_row(1) * stride, shape_.sizes.middle_rows,
               side_factors_.data());
  copy_factors(point + tables_.first_row(2) * stride, shape_.sizes.short_rows,
               side_factors_.data() + shape_.sizes.middle_rows * width_);
  const Errors errors = parallel_sum(shape_.tasks, threads_, [&](std::size_t task) {
    return Task(*this, task, quantities, axis).run(point, sums);
  });
  std::vector<const float*> crosses(quantities.size());
  for (std::size_t half = 0; half < crosses.size(); ++half)
    crosses[half] = crosses_[half].total(threads_);
  tables_.finish_sides(crosses, sums);
  return {errors.squared, errors.absolute, errors.squared, entries_};
}

std::unique_ptr<SumsPath> make_cube_path(const Problem& problem, int threads) {
  return std::make_unique<CubePath>(problem, threads);
}

Cost cube_path_cost(const Problem& problem) {
  constexpr double kSecondsPerCell = 1e-9;
  constexpr double kSecondsPerCellAndColumn = 0.1e-9;
  const TableShape shape(problem.geometry);
  const double cells =
      static_cast<double>(shape.blocks * kBlock) * static_cast<double>(shape.mask_words());
  const auto columns = static_cast<double>(problem.geometry.cp_rank);
  return pair_tables_cost(problem.geometry) +
         Cost{.bytes = 4 * cells + static_cast<double>(problem.valid.size() * sizeof(Neighbours)),
              .seconds = cells * (kSecondsPerCell + columns * kSecondsPerCellAndColumn)};
}

}  // namespace tenfill::cpu
