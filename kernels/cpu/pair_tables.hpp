#pragma once

#include <span>

#include "cpu/table_layout.hpp"
#include "plan.hpp"

// The pairwise term and the biases are a sum of three tables, one for each pair of axes:
//
//     T(x, z) = F_x . F_z + (bias_x + bias_z) / 2,
//
// and a row's sums are the products of its two marginals with the other rows' slopes [F, 1/2]: the
// marginals of the values for the tops, and of the predictions for the bottoms. A block's tables
// are built, masked and multiplied back while they are in the cache, so no large table ever exists.

namespace tenfill::cpu {

/// The marginal over the longest axis, of which each task has its own copy.
class CrossMarginal {
 public:
  explicit CrossMarginal(const TableShape& shape)
      : size_(shape.cross_size()), copies_(shape.tasks * size_) {}

  /// Sets the task's copy to zero.
  float* begin_task(std::size_t task);

  /// Adds up the copies in the first one.
  const float* total(int threads);

 private:
  std::size_t size_;
  Buffer<float> copies_;
};

/// Builds the tables and multiplies marginals back. A `half` of the sums is 0 for the tops and 1
/// for the bottoms. Three-way columns get 0.
class PairTables {
 public:
  /// A task's working set, which stays in its core's cache.
  struct Scratch {
    explicit Scratch(const PairTables& owner)
        : right(owner.depth_ * kBlock),
          slopes(kBlock * owner.stride_),
          tables(owner.shape_.block_size()),
          marginals(owner.shape_.block_size()) {}

    Buffer<float> right, slopes, tables, marginals;
  };

  PairTables(const Geometry& geometry, int threads);

  const TableShape& shape() const { return shape_; }

  /// Of the longest (0), the middle (1) or the shortest axis (2).
  std::size_t first_row(std::size_t place) const { return geometry_.first_row(shape_.axes[place]); }
  std::size_t block_rows(std::size_t block) const {
    return std::min(kBlock, shape_.long_rows - block * kBlock);
  }

  /// Writes what all blocks share: the side rows' operands and the cross table.
  void prepare_sides(const float* point);

  Tables<const float> block_tables(const float* point, std::size_t block, Scratch& scratch) const;

  /// Writes the sums of the block's rows, and adds its share to the task's side sums. There is one
  /// block of marginals for each half that is wanted.
  void multiply_back(const float* point, std::size_t task, std::size_t block,
                     std::span<const float* const> marginals, Scratch& scratch, float* sums);

  /// The task's sums for the side rows, once it has multiplied back a block.
  float* side_sums(std::size_t task) {
    return &task_sums_[task * shape_.side_rows() * 2 * stride_];
  }

  /// Writes the sums of the side rows, given the cross marginal of each half that is wanted.
  void finish_sides(std::span<const float* const> crosses, float* sums);

 private:
  void write_left(const float* rows, std::size_t count, float* left) const;
  void write_right(const float* rows, std::size_t count, std::size_t width, float* right) const;
  void write_slopes(const float* rows, std::size_t count, float* slopes) const;
  void finish_side_rows(bool middle, std::size_t begin, std::span<const float* const> crosses,
                        float* sums);

  Geometry geometry_;
  TableShape shape_;
  int threads_;
  std::size_t stride_;
  std::size_t depth_;  ///< Of a table's product.
  Buffer<float> side_left_, side_slopes_, short_right_, cross_, task_sums_;
};

/// What the tables and their products take, without the entries.
Cost pair_tables_cost(const Geometry& geometry);

}  // namespace tenfill::cpu
