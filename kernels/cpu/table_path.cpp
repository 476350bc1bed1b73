// The pair-table path of a plain problem. The marginals of the values never change, and those of
// the predictions need only a bit for each cell, so no step reads a value.

#include <algorithm>

#include "cpu/pair_tables.hpp"
#include "cpu/path.hpp"

namespace tenfill::cpu {
namespace {

class TablePath final : public SumsPath {
 public:
  TablePath(const Problem& problem, int threads)
      : tables_(problem.geometry, threads),
        shape_(tables_.shape()),
        layout_(problem, shape_, threads),
        cross_(shape_),
        threads_(threads) {}

  Errors accumulate(const float* point, const Update& /*update*/, float* sums) override {
    tables_.prepare_sides(point);
    parallel_for(shape_.tasks, threads_, [&](std::size_t task) {
      PairTables::Scratch scratch(tables_);
      const Tables<float> marginals =
          shape_.tables(scratch.marginals.data(), cross_.begin_task(task));
      for (auto block = shape_.first_block(task); block < shape_.first_block(task + 1); ++block) {
        std::ranges::fill(scratch.marginals, 0.0F);
        add_marginals(shape_.sizes, &layout_.mask[block * shape_.mask_words()],
                      tables_.block_tables(point, block, scratch), marginals);
        const Halves halves = {&layout_.block_values[block * shape_.block_size()],
                               scratch.marginals.data()};
        tables_.multiply_back(point, task, block, halves, scratch, sums);
      }
    });
    tables_.finish_sides(Halves{layout_.cross_values.data(), cross_.total(threads_)}, sums);
    return {};
  }

  Errors validation_errors(const float* point) override {
    tables_.prepare_sides(point);
    return parallel_sum(shape_.blocks, threads_, [&](std::size_t block) {
      PairTables::Scratch scratch(tables_);
      return sum_errors(shape_.sizes,
                        {&layout_.valid_starts[block * shape_.sizes.middle_rows],
                         layout_.valid_cells.data(), layout_.valid_values.data()},
                        tables_.block_tables(point, block, scratch));
    });
  }

 private:
  using Halves = std::array<const float*, 2>;

  PairTables tables_;
  TableShape shape_;
  TableLayout layout_;
  CrossMarginal cross_;
  int threads_;
};

}  // namespace

std::unique_ptr<SumsPath> make_table_path(const Problem& problem, int threads) {
  return std::make_unique<TablePath>(problem, threads);
}

Cost table_path_cost(const Problem& problem) {
  constexpr double kSecondsPerCell = 0.09e-9;
  const TableShape shape(problem.geometry);
  const auto blocks = static_cast<double>(shape.blocks);
  const double words = blocks * static_cast<double>(shape.mask_words());
  const double pairs = blocks * static_cast<double>(shape.block_size());
  return pair_tables_cost(problem.geometry) +
         Cost{.bytes = 8 * words + 4 * pairs + 8 * static_cast<double>(problem.valid.size()),
              .seconds = words * kBlock * kSecondsPerCell};
}

}  // namespace tenfill::cpu
