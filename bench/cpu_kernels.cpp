#include "cpu_kernels.hpp"

#include <fmt/format.h>

#include "cpu/path.hpp"
#include "cpu/simd.hpp"
#include "cpu/table_layout.hpp"
#include "cpu_limits.hpp"

namespace tenfill::bench {
namespace {

class KernelTable {
 public:
  KernelTable() {
    fmt::print("\nOne core: {:.1f} G multiply-adds/s, {:.1f} GB/s from memory\n",
               limits_.operations / 1e9, limits_.bytes / 1e9);
    fmt::print("{:<28}{:>10}{:>15}{:>11}{:>13}\n", "kernel", "ms", "arithmetic ms", "memory ms",
               "over limit");
  }

  /// `operations` counts additions, multiplications and multiply-adds as one each, and `bytes` what
  /// must be read or written once. A kernel whose data stay in the cache can beat the memory limit.
  void add(const char* name, std::size_t operations, std::size_t bytes,
           const std::function<void()>& work) const {
    const double seconds = median_seconds(work, 0.5);
    const double arithmetic = static_cast<double>(operations) / limits_.operations;
    const double memory = static_cast<double>(bytes) / limits_.bytes;
    fmt::print("{:<28}{:>10.3f}{:>15.3f}{:>11.3f}{:>12.1f}x\n", name, 1e3 * seconds,
               1e3 * arithmetic, 1e3 * memory, seconds / std::max(arithmetic, memory));
  }

 private:
  CoreLimits limits_ = measure_core_limits();
};

void add_table_kernels(const KernelTable& table, const Problem& problem) {
  using cpu::kBlock;
  const cpu::TableShape shape(problem.geometry);
  const cpu::TableLayout layout(problem, shape, 0);
  const std::size_t sides = shape.side_rows();
  const std::size_t stride = problem.geometry.stride();
  const std::size_t depth = problem.geometry.pairwise_rank + 2;
  const std::size_t pairs = shape.blocks * shape.block_size();
  const Buffer<float> operand(std::max(sides, kBlock) * (stride + 1), 0.1F);
  const Buffer<float> cross(shape.cross_size(), 0.1F);
  Buffer<float> tables(shape.block_size());
  Buffer<float> marginals(shape.block_size(), 0.0F);
  Buffer<float> cross_marginal(cross);
  Buffer<float> sums(operand);
  const auto per_block = [&](const auto& work) {
    return [&shape, work] {
      for (std::size_t block = 0; block < shape.blocks; ++block) work(block);
    };
  };

  table.add("tables: products", pairs * depth, 0, per_block([&](std::size_t /*block*/) {
              cpu::multiply({sides, depth, kBlock, operand.data(), depth, 1, operand.data(), kBlock,
                             tables.data(), kBlock});
            }));
  const auto inputs = shape.tables<const float>(tables.data(), cross.data());
  table.add("tables: masked pass", layout.mask.size() * kBlock * 5, layout.mask.size() * 8,
            per_block([&](std::size_t block) {
              cpu::add_marginals(shape.sizes, &layout.mask[block * shape.mask_words()], inputs,
                                 shape.tables(marginals.data(), cross_marginal.data()));
            }));
  table.add("tables: products back", 4 * pairs * (depth - 1), pairs * sizeof(float),
            per_block([&](std::size_t block) {
              for (const float* a : {&layout.block_values[block * shape.block_size()],
                                     static_cast<const float*>(tables.data())}) {
                cpu::multiply({sides, kBlock, stride, a, kBlock, 1, operand.data(), stride,
                               sums.data(), stride});
                cpu::multiply({kBlock, sides, stride, a, 1, kBlock, operand.data(), stride,
                               sums.data(), stride});
              }
            }));
  table.add("tables: validation", problem.valid.size() * 4, problem.valid.size() * 8,
            per_block([&](std::size_t block) {
              cpu::sum_errors(shape.sizes,
                              {&layout.valid_starts[block * shape.sizes.middle_rows],
                               layout.valid_cells.data(), layout.valid_values.data()},
                              inputs);
            }));
}

}  // namespace

void print_cpu_kernels(const Workload& workload, bool with_tables) {
  const Problem& problem = workload.problem;
  const Geometry& geometry = problem.geometry;
  const KernelTable table;
  if (with_tables) add_table_kernels(table, problem);

  const float* point = workload.start.data();
  const std::size_t set_bytes = geometry.size() * sizeof(float);
  Buffer<float> sums(2 * geometry.size(), 0.0F);
  Buffer<float> next(geometry.size());
  const auto path = cpu::make_entry_path(problem, 1);
  // For each factor of an entry: 3 slopes, 2 terms of the prediction, and 6 sums.
  table.add("entries: sums", problem.train.size() * geometry.pairwise_rank * 11,
            problem.train.size() * sizeof(cpu::Neighbours) + 3 * set_bytes,
            [&] { path->accumulate(point, {}, sums.data()); });
  table.add("entries: validation", problem.valid.size() * geometry.pairwise_rank * 3,
            problem.valid.size() * sizeof(cpu::Neighbours) + set_bytes,
            [&] { path->validation_errors(point); });

  const Update update = {.momentum = 0.9F, .lambda = kLambda, .root = 2, .floor = kFloor};
  table.add("update", geometry.size() * 10, 4 * set_bytes,
            [&] { cpu::apply(geometry, problem.counts, point, sums.data(), next.data(), update); });
  table.add("extrapolation", geometry.size() * 7, 3 * set_bytes,
            [&] { cpu::extrapolate(point, next.data(), sums.data(), geometry.size(), update, 0); });
}

}  // namespace tenfill::bench
