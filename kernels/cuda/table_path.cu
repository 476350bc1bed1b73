// The pair-table path. With the operands X = [F, 1/2, bias] and Z = [F, bias, 1/2], the tables are
// Z X^T. A row's sums are the products of its two marginals with the other rows of X: the marginals
// of the values for the tops, and of the predictions for the bottoms. cuBLAS does those products.

#include <limits>
#include <vector>

#include "cuda/blas.hpp"
#include "cuda/path.hpp"
#include "cuda/table_passes.cuh"

namespace tenfill::cuda {
namespace {

/// Where the rows of the parameter matrix are in the operands, whose axes are ordered by length.
struct RowPlaces {
  RowPlaces(const Geometry& geometry, const TableShape& shape)
      : rows(geometry.rows()),
        first_j(geometry.first_row(1)),
        first_k(geometry.first_row(2)),
        rank(static_cast<unsigned>(geometry.pairwise_rank)),
        stride(static_cast<unsigned>(geometry.stride())),
        width(
            static_cast<unsigned>(round_up(geometry.pairwise_rank + 2, Geometry::kRowAlignment))) {
    starts.at[shape.axes.at[0]] = 0;
    starts.at[shape.axes.at[1]] = shape.long_rows;
    starts.at[shape.axes.at[2]] = shape.long_rows + shape.middle_rows;
  }

  __device__ std::size_t place(std::size_t row) const {
    if (row < first_j) return starts[0] + row;
    return row < first_k ? starts[1] + row - first_j : starts[2] + row - first_k;
  }

  std::size_t rows, first_j, first_k;
  Values<std::size_t, kAxes> starts{};
  unsigned rank, stride;
  unsigned width;  ///< Of an operand's row.
};

/// Z has only the side rows, which begin at `first_side`. Padding is left at zero.
__global__ void __launch_bounds__(kThreads)
    operands_kernel(RowPlaces places, std::size_t first_side, const float* point, float* x,
                    float* z) {
  const std::size_t row = thread_number() / places.stride;
  const auto column = static_cast<unsigned>(thread_number() % places.stride);
  if (row >= places.rows || column > places.rank) return;
  const float value = point[thread_number()];
  const bool bias = column == places.rank;
  const std::size_t place = places.place(row);
  float* x_at = x + place * places.width + column;
  x_at[0] = bias ? 0.5F : value;
  if (bias) x_at[1] = value;
  if (place < first_side) return;
  float* z_at = z + (place - first_side) * places.width + column;
  z_at[0] = value;
  if (bias) z_at[1] = 0.5F;
}

constexpr unsigned kLanesPerSumsQuad = 8;

/// A row's sums are those over the sides, if it is a column, plus those over the columns, if it is
/// a side. `over_sides` is [column][top, bottom], and `over_columns` is [part][top, bottom][side].
__global__ void __launch_bounds__(kThreads, 4)
    collect_sums_kernel(RowPlaces places, TableShape shape, const float* over_sides,
                        const float* over_columns, float* sums) {
  // A row of sums is a multiple of the warp's four quads, so a warp stays within one row.
  const std::size_t at = 4 * shared_quad<kLanesPerSumsQuad>(thread_number());
  const std::size_t row = at / (2 * places.stride);
  if (row >= places.rows) return;
  const auto within = static_cast<unsigned>(at - row * 2 * places.stride);
  const std::size_t half = within / places.stride;
  const std::size_t column = within % places.stride;
  const std::size_t place = places.place(row);
  Quad sum{};
  if (place >= shape.long_rows) {
    sum = sum_parts<kLanesPerSumsQuad>(
        over_columns + (half * shape.sides + place - shape.long_rows) * places.stride + column,
        shape.columns / TableShape::kColumnsPerPart, 2 * shape.sides * places.stride);
  }
  if (!leads_quad<kLanesPerSumsQuad>()) return;
  if (place < shape.long_rows + shape.middle_rows) {
    sum += load_quad(over_sides + (half * shape.columns + place) * places.stride + column);
  }
  store_quad(sum, sums + at);
}

/// The sizes of one lane's scratch arrays, in floats.
struct ScratchSizes {
  ScratchSizes(const TableShape& shape, const RowPlaces& places)
      : x(shape.operand_rows() * places.width),
        z(shape.sides * places.width),
        tables(shape.size()),
        marginals(2 * shape.size()),
        marginal_parts(marginal_parts_size(shape)),
        over_sides(2 * shape.columns * places.stride),
        over_columns(2 * shape.size() / TableShape::kColumnsPerPart * places.stride) {}

  std::size_t total() const {
    return x + z + tables + marginals + marginal_parts + over_sides + over_columns;
  }

  std::size_t x, z, tables, marginals, marginal_parts, over_sides, over_columns;
};

struct Scratch {
  Scratch(const ScratchSizes& sizes, const TableLayout& layout, const Stream& stream)
      : x(stream.zeros<float>(sizes.x)),
        z(stream.zeros<float>(sizes.z)),
        tables(sizes.tables),
        marginals(stream.zeros<float>(sizes.marginals)),
        marginal_parts(sizes.marginal_parts),
        over_sides(sizes.over_sides),
        over_columns(sizes.over_columns),
        workspace(Blas::workspace_bytes()) {
    stream.copy(layout.values.data(), marginals.data(), layout.values.size(),
                cudaMemcpyDeviceToDevice);
  }

  DeviceArray<float> x, z, tables;
  DeviceArray<float> marginals;  ///< Of the values above those of the predictions: one operand.
  DeviceArray<float> marginal_parts, over_sides, over_columns;
  DeviceArray<std::byte> workspace;
};

class TablePath final : public SumsPath {
 public:
  TablePath(const Problem& problem, std::size_t lanes, const Stream& stream)
      : shape_(problem.geometry),
        places_(problem.geometry, shape_),
        layout_(problem, shape_, stream) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      scratch_.emplace_back(ScratchSizes(shape_, places_), layout_, stream);
    }
  }

  void accumulate(std::size_t lane, const Stream& stream, const DeviceStep* /*step*/,
                  const float* point, float* sums, Errors* /*parts*/) const override {
    const Scratch& scratch = scratch_[lane];
    build_tables(scratch, stream, point);
    const float* marginals = scratch.marginals.data();
    sum_marginals(shape_, layout_, scratch.tables.data(), scratch.marginal_parts.data(),
                  scratch.marginals.data() + shape_.size(), stream);

    const std::size_t stride = places_.stride;
    const std::size_t width = places_.width;
    constexpr std::size_t kPart = TableShape::kColumnsPerPart;
    blas_.multiply({.rows = shape_.columns,
                    .depth = shape_.sides,
                    .width = stride,
                    .a = {marginals, shape_.columns, shape_.size(), /*transposed=*/true},
                    .b = {scratch.x.data() + shape_.long_rows * width, width},
                    .c = {scratch.over_sides.data(), stride, shape_.columns * stride},
                    .batch = 2},
                   stream, scratch.workspace);
    blas_.multiply({.rows = 2 * shape_.sides,
                    .depth = kPart,
                    .width = stride,
                    .a = {marginals, shape_.columns, kPart},
                    .b = {scratch.x.data(), width, kPart * width},
                    .c = {scratch.over_columns.data(), stride, 2 * shape_.sides * stride},
                    .batch = shape_.columns / kPart},
                   stream, scratch.workspace);
    run_per_item(collect_sums_kernel, places_.rows * 2 * stride / 4 * kLanesPerSumsQuad, stream,
                 places_, shape_, scratch.over_sides.data(), scratch.over_columns.data(), sums);
  }

  void score(std::size_t lane, const Stream& stream, const float* point,
             Errors* parts) const override {
    if (validation_parts() == 0) return;
    build_tables(scratch_[lane], stream, point);
    score_boxes(shape_, layout_, scratch_[lane].tables.data(), parts, stream);
  }

  std::size_t validation_parts() const override {
    return layout_.valid.size() > 0 ? shape_.tiles() * shape_.short_tiles() : 0;
  }

 private:
  void build_tables(const Scratch& scratch, const Stream& stream, const float* point) const {
    run_per_item(operands_kernel, places_.rows * places_.stride, stream, places_, shape_.long_rows,
                 point, scratch.x.data(), scratch.z.data());
    blas_.multiply({.rows = shape_.sides,
                    .depth = places_.width,
                    .width = shape_.columns,
                    .a = {scratch.z.data(), places_.width},
                    .b = {scratch.x.data(), places_.width, 0, /*transposed=*/true},
                    .c = {scratch.tables.data(), shape_.columns}},
                   stream, scratch.workspace);
  }

  Blas blas_;
  TableShape shape_;
  RowPlaces places_;
  TableLayout layout_;
  std::vector<Scratch> scratch_;
};

}  // namespace

std::unique_ptr<SumsPath> make_table_path(const Problem& problem, std::size_t lanes,
                                          const Stream& stream) {
  return std::make_unique<TablePath>(problem, lanes, stream);
}

Cost table_path_cost(const Problem& problem, std::size_t lanes) {
  constexpr double kSecondsPerCell = 0.75e-12;
  constexpr double kSecondsPerPairAndColumn = 1.5e-12;
  constexpr double kSecondsOfLaunches = 40e-6;  // Beyond those of the entry-wise path.
  const TableShape shape(problem.geometry);
  const auto pairs = static_cast<double>(shape.sides) * static_cast<double>(shape.columns);
  const double cells =
      static_cast<double>(shape.tiles()) * kTile * kTile * static_cast<double>(shape.short_rows);
  const double seconds =
      kSecondsOfLaunches + cells * kSecondsPerCell +
      pairs * static_cast<double>(problem.geometry.stride()) * kSecondsPerPairAndColumn;
  if (cells > 0x1p56) return {cells / 8, seconds};  // The exact sizes below would overflow.

  const std::size_t lane_bytes =
      ScratchSizes(shape, RowPlaces(problem.geometry, shape)).total() * sizeof(float) +
      Blas::workspace_bytes();
  constexpr std::size_t kBytesToSortAnEntry = sizeof(Entry) + sizeof(BoxEntry) + 16;
  const std::size_t layout_bytes =
      shape.size() * (sizeof(float) + sizeof(std::uint64_t)) +
      std::min(TableLayout::kBatch, problem.train.size()) * sizeof(Entry) +
      problem.valid.size() * kBytesToSortAnEntry;
  return {cells / 8 + static_cast<double>(layout_bytes + lanes * lane_bytes), seconds};
}

}  // namespace tenfill::cuda
