#include "cpu/pair_tables.hpp"

#include <algorithm>

namespace tenfill::cpu {
namespace {

/// Side rows are shared out in ranges of this many.
constexpr std::size_t kSideGrain = 48;

}  // namespace

float* CrossMarginal::begin_task(std::size_t task) {
  std::fill_n(&copies_[task * size_], size_, 0.0F);
  return &copies_[task * size_];
}

const float* CrossMarginal::total(int threads) {
  parallel_ranges(size_, kSideGrain * kBlock, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = size_ + begin; at < copies_.size(); at += size_) {
      add(&copies_[at], &copies_[begin], end - begin);
    }
  });
  return copies_.data();
}

PairTables::PairTables(const Geometry& geometry, int threads)
    : geometry_(geometry),
      shape_(geometry),
      threads_(threads),
      stride_(geometry.stride()),
      depth_(geometry.pairwise_rank + 2),
      side_left_(shape_.side_rows() * depth_),
      side_slopes_(shape_.side_rows() * stride_),
      short_right_(depth_ * shape_.sizes.cross_stride),
      cross_(shape_.cross_size()),
      task_sums_(shape_.tasks * shape_.side_rows() * 2 * stride_, 0.0F) {}

/// The left operand of a table, a row at a time: [F, bias, 1/2].
void PairTables::write_left(const float* rows, std::size_t count, float* left) const {
  for (std::size_t n = 0; n < count; ++n, rows += stride_, left += depth_) {
    *std::copy_n(rows, geometry_.pairwise_rank + 1, left) = 0.5F;
  }
}

/// The right operand of a table, a column at a time: [F, 1/2, bias], and zeros up to `width`.
void PairTables::write_right(const float* rows, std::size_t count, std::size_t width,
                             float* right) const {
  const std::size_t rank = geometry_.pairwise_rank;
  if (count < width) std::fill_n(right, depth_ * width, 0.0F);
  for (std::size_t n = 0; n < count; ++n, rows += stride_) {
    for (std::size_t r = 0; r < rank; ++r) right[r * width + n] = rows[r];
    right[rank * width + n] = 0.5F;
    right[(rank + 1) * width + n] = rows[rank];
  }
}

void PairTables::write_slopes(const float* rows, std::size_t count, float* slopes) const {
  std::copy_n(rows, count * stride_, slopes);
  for (std::size_t n = 0; n < count; ++n, slopes += stride_) {
    slopes[geometry_.pairwise_rank] = 0.5F;
    std::fill_n(slopes + geometry_.first_cp_column(), geometry_.cp_rank, 0.0F);
  }
}

void PairTables::prepare_sides(const float* point) {
  const TableSizes& sizes = shape_.sizes;
  const float* middle = point + first_row(1) * stride_;
  const float* shortest = point + first_row(2) * stride_;
  write_left(middle, sizes.middle_rows, side_left_.data());
  write_left(shortest, sizes.short_rows, &side_left_[sizes.middle_rows * depth_]);
  write_slopes(middle, sizes.middle_rows, side_slopes_.data());
  write_slopes(shortest, sizes.short_rows, &side_slopes_[sizes.middle_rows * stride_]);
  write_right(shortest, sizes.short_rows, sizes.cross_stride, short_right_.data());
  parallel_ranges(sizes.middle_rows, 4 * kSideGrain, threads_, [&](auto begin, auto end) {
    multiply({end - begin, depth_, sizes.cross_stride, &side_left_[begin * depth_], depth_, 1,
              short_right_.data(), sizes.cross_stride, &cross_[begin * sizes.cross_stride],
              sizes.cross_stride});
  });
}

Tables<const float> PairTables::block_tables(const float* point, std::size_t block,
                                             Scratch& scratch) const {
  write_right(point + (first_row(0) + block * kBlock) * stride_, block_rows(block), kBlock,
              scratch.right.data());
  multiply({shape_.side_rows(), depth_, kBlock, side_left_.data(), depth_, 1, scratch.right.data(),
            kBlock, scratch.tables.data(), kBlock});
  return shape_.tables<const float>(scratch.tables.data(), cross_.data());
}

void PairTables::multiply_back(const float* point, std::size_t task, std::size_t block,
                               std::span<const float* const> marginals, Scratch& scratch,
                               float* sums) {
  const std::size_t row = first_row(0) + block * kBlock;
  const std::size_t rows = block_rows(block);
  write_slopes(point + row * stride_, rows, scratch.slopes.data());
  for (std::size_t half = marginals.size(); half-- > 0;) {  // The bottoms are still in the cache.
    multiply({shape_.side_rows(), rows, stride_, marginals[half], kBlock, 1, scratch.slopes.data(),
              stride_, side_sums(task) + half * stride_, 2 * stride_,
              /*add=*/block > shape_.first_block(task)});
    multiply({rows, shape_.side_rows(), stride_, marginals[half], 1, kBlock, side_slopes_.data(),
              stride_, sums + (2 * row + half) * stride_, 2 * stride_});
  }
}

void PairTables::finish_sides(std::span<const float* const> crosses, float* sums) {
  const std::size_t middle_ranges = divide_up(shape_.sizes.middle_rows, kSideGrain);
  const std::size_t short_ranges = divide_up(shape_.sizes.short_rows, kSideGrain);
  parallel_for(middle_ranges + short_ranges, threads_, [&](std::size_t range) {
    const bool middle = range < middle_ranges;
    finish_side_rows(middle, (middle ? range : range - middle_ranges) * kSideGrain, crosses, sums);
  });
}

/// Writes the sums of up to kSideGrain rows of the middle or the shortest axis.
void PairTables::finish_side_rows(bool middle, std::size_t begin,
                                  std::span<const float* const> crosses, float* sums) {
  const TableSizes& sizes = shape_.sizes;
  const auto rows = std::min(kSideGrain, (middle ? sizes.middle_rows : sizes.short_rows) - begin);
  const std::size_t row_step = middle ? sizes.cross_stride : 1;
  float* to = sums + (first_row(middle ? 1 : 2) + begin) * 2 * stride_;
  for (std::size_t half = 0; half < crosses.size(); ++half) {
    multiply({rows, middle ? sizes.short_rows : sizes.middle_rows, stride_,
              crosses[half] + begin * row_step, row_step, middle ? 1 : sizes.cross_stride,
              &side_slopes_[middle ? sizes.middle_rows * stride_ : 0], stride_, to + half * stride_,
              2 * stride_});
  }
  const std::size_t side_row = begin + (middle ? 0 : sizes.middle_rows);
  for (std::size_t task = 0; task < shape_.tasks; ++task) {
    add(side_sums(task) + side_row * 2 * stride_, to, rows * 2 * stride_);
  }
}

Cost pair_tables_cost(const Geometry& geometry) {
  constexpr double kSecondsPerPairAndColumn = 0.1e-9;
  const TableShape shape(geometry);
  const auto stride = static_cast<double>(geometry.stride());
  const auto cross = static_cast<double>(shape.cross_size());
  const double pairs = static_cast<double>(shape.blocks) * static_cast<double>(shape.block_size());
  const double task_floats = 3 * cross + 2 * static_cast<double>(shape.side_rows()) * stride;
  return {.bytes = 4 * task_floats * static_cast<double>(shape.tasks),
          .seconds = (pairs + cross) * stride * kSecondsPerPairAndColumn};
}

}  // namespace tenfill::cpu
