#include "cpu/table_layout.hpp"

#include <algorithm>

#include "cpu/group.hpp"

namespace tenfill::cpu {
namespace {

/// Fills in the mask and the marginals for tasks [first_task, end_task), with one cross table each.
/// Every sum takes its entries in their given order, however the tasks are shared out.
void scan_entries(const Problem& problem, const TableShape shape, std::size_t first_task,
                  std::size_t end_task, TableLayout& layout, std::vector<double>& crosses) {
  const std::size_t first_block = shape.first_block(first_task);
  const std::size_t blocks = shape.first_block(end_task) - first_block;
  std::uint64_t* mask = &layout.mask[first_block * shape.mask_words()];
  float* values = &layout.block_values[first_block * shape.block_size()];
  std::fill_n(mask, blocks * shape.mask_words(), 0);
  std::fill_n(values, blocks * shape.block_size(), 0.0F);
  std::vector<double*> cross_of_block;
  for (std::size_t task = first_task; task < end_task; ++task) {
    cross_of_block.resize(shape.first_block(task + 1) - first_block,
                          &crosses[task * shape.cross_size()]);
  }

  for (const Entry& entry : problem.train) {
    const std::size_t block = entry.index[shape.axes[0]] / kBlock - first_block;
    if (block >= blocks) continue;
    const std::size_t l = entry.index[shape.axes[0]] % kBlock;
    const std::size_t m = entry.index[shape.axes[1]];
    const std::size_t s = entry.index[shape.axes[2]];
    const float value = problem.scaled(entry.value);
    mask[block * shape.mask_words() + m * shape.sizes.short_rows + s] |= std::uint64_t{1} << l;
    const auto marginals = shape.tables<float>(values + block * shape.block_size(), nullptr);
    marginals.by_middle[m * kBlock + l] += value;
    marginals.by_short[s * kBlock + l] += value;
    cross_of_block[block][m * shape.sizes.cross_stride + s] += value;
  }
}

}  // namespace

TableShape::TableShape(const Geometry& geometry)
    : axes(geometry.axes_by_length()),
      long_rows(geometry.shape[axes[0]]),
      sizes{geometry.shape[axes[1]], geometry.shape[axes[2]],
            round_up(geometry.shape[axes[2]], Geometry::kRowAlignment)},
      blocks(divide_up(long_rows, kBlock)) {
  // Each task has its own sums for the side rows, so more tasks mean more to add up.
  constexpr std::size_t kMostTasks = 64;
  tasks = divide_up(blocks, divide_up(blocks, kMostTasks));
}

TableLayout::TableLayout(const Problem& problem, const TableShape& shape, int threads)
    : mask(shape.blocks * shape.mask_words()),
      block_values(shape.blocks * shape.block_size()),
      cross_values(shape.cross_size()),
      valid_cells(problem.valid.size()),
      valid_values(problem.valid.size()) {
  // Each part reads all entries, so beyond a few parts the memory bus sets the pace.
  constexpr std::size_t kMostParts = 4;
  const auto parts = std::min<std::size_t>(
      {shape.tasks, static_cast<std::size_t>(thread_count(threads)), kMostParts});
  std::vector<double> crosses(shape.tasks * shape.cross_size());
  parallel_for(parts, threads, [&](std::size_t part) {
    scan_entries(problem, shape, shape.tasks * part / parts, shape.tasks * (part + 1) / parts,
                 *this, crosses);
  });
  for (std::size_t cell = 0; cell < cross_values.size(); ++cell) {
    double sum = 0;
    for (std::size_t at = cell; at < crosses.size(); at += cross_values.size()) sum += crosses[at];
    cross_values[cell] = static_cast<float>(sum);
  }

  valid_starts = group_entries(
      problem.valid, shape.blocks * shape.sizes.middle_rows, threads,
      [&](const Entry& entry) {
        return entry.index[shape.axes[0]] / kBlock * shape.sizes.middle_rows +
               entry.index[shape.axes[1]];
      },
      [&](const Entry& entry, std::size_t position) {
        valid_cells[position] = static_cast<std::uint32_t>(entry.index[shape.axes[2]] * kBlock +
                                                           entry.index[shape.axes[0]] % kBlock);
        valid_values[position] = problem.scaled(entry.value);
      });
}

}  // namespace tenfill::cpu
