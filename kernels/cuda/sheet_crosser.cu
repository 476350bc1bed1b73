// The steps are those of cpu::condition. The columns of a direction become those of one matrix, so
// that each product with the precision is one call of cuBLAS. Between the products, a thread takes
// a column.

#include "cuda/device_tools.cuh"
#include "cuda/sheet_crosser.hpp"

namespace tenfill::cuda {
namespace {

/// The cells of a sheet as a row-major matrix.
struct Unfolded {
  Unfolding unfolding;
  std::size_t columns;

  __device__ std::size_t size() const { return unfolding.rows * columns; }
  __device__ std::size_t cell_at(std::size_t at) const {
    return unfolding.first_cell(at % columns) + at / columns * unfolding.step;
  }
};

constexpr float kTiny = 1e-12F;

/// Without means, the numbers stay as they are.
__global__ void __launch_bounds__(kThreads)
    to_matrix_kernel(Unfolded matrix, const float* field, const float* means, const float* units,
                     float* to) {
  const std::size_t at = thread_number();
  if (at >= matrix.size()) return;
  const float number = field[matrix.cell_at(at)];
  const std::size_t row = at / matrix.columns;
  to[at] = means != nullptr ? (number - means[row]) / units[row] : number;
}

__global__ void __launch_bounds__(kThreads)
    column_sums_kernel(Unfolded matrix, const float* missing, const float* residuals,
                       FibreSums* to) {
  const std::size_t column = thread_number();
  if (column >= matrix.columns) return;
  FibreSums sums;
  for (std::size_t row = 0, cell = matrix.cell_at(column); row < matrix.unfolding.rows;
       ++row, cell += matrix.unfolding.step) {
    const float is_seen = 1 - missing[cell];
    sums = {sums.count + is_seen, sums.residuals + is_seen * residuals[cell],
            sums.sizes + is_seen * fabsf(residuals[cell])};
  }
  to[column] = sums;
}

/// The way of the next step. `left` is the square of the pull on a column's missing cells.
__global__ void __launch_bounds__(kThreads)
    find_way_kernel(Unfolded matrix, bool is_first, const float* missing, const float* pull,
                    float* left, float* way) {
  const std::size_t column = thread_number();
  if (column >= matrix.columns) return;
  float own = 0;
  for (std::size_t at = column; at < matrix.size(); at += matrix.columns)
    own += missing[at] * pull[at] * pull[at];
  const float share = is_first ? 0 : own / (left[column] + kTiny);
  for (std::size_t at = column; at < matrix.size(); at += matrix.columns)
    way[at] = (is_first ? 0 : share * way[at]) - missing[at] * pull[at];
  left[column] = own;
}

__global__ void __launch_bounds__(kThreads)
    take_step_kernel(Unfolded matrix, const float* left, const float* way, const float* moved,
                     float* cells, float* pull) {
  const std::size_t column = thread_number();
  if (column >= matrix.columns || !(left[column] > kTiny)) return;
  float curvature = 0;
  for (std::size_t at = column; at < matrix.size(); at += matrix.columns)
    curvature += way[at] * moved[at];
  const float length = left[column] / curvature;
  for (std::size_t at = column; at < matrix.size(); at += matrix.columns) {
    cells[at] += length * way[at];
    pull[at] += length * moved[at];
  }
}

__global__ void __launch_bounds__(kThreads)
    fold_estimates_kernel(Unfolded matrix, const float* cells, const float* pull,
                          const float* means, const float* units, float* estimates) {
  const std::size_t at = thread_number();
  if (at >= matrix.size()) return;
  const std::size_t row = at / matrix.columns;
  estimates[matrix.cell_at(at)] = means[row] + units[row] * (cells[at] - pull[at]);
}

}  // namespace

SheetCrosser::SheetCrosser(const SheetSetting& setting, const Blas& blas,
                           const DeviceArray<std::byte>& workspace, const Stream& stream)
    : blas_(blas), workspace_(workspace), stream_(stream), solver_steps_(setting.solver_steps) {
  for (std::size_t n = 0; n < setting.unfoldings.size(); ++n) {
    Direction& direction = directions_.emplace_back();
    direction.unfolding = setting.unfoldings[n];
    for (std::size_t field = 0; field < count_fields(setting.sources, n); ++field) {
      const auto& [means, units, precision] = setting.normals[n][field];
      direction.normals.push_back({stream.upload<float>(means), stream.upload<float>(units),
                                   stream.upload<float>(precision)});
    }
  }
}

void SheetCrosser::estimate(const Unfolding& unfolding, const DeviceNormal& normal,
                            std::size_t cells, const float* field, float* estimates) {
  const Unfolded matrix = {unfolding, cells / unfolding.rows};
  const auto multiply = [&](const float* from, float* to) {
    blas_.multiply({unfolding.rows,
                    unfolding.rows,
                    matrix.columns,
                    {normal.precision.data(), unfolding.rows},
                    {from, matrix.columns},
                    {to, matrix.columns}},
                   stream_, workspace_);
  };
  run_per_item(to_matrix_kernel, cells, stream_, matrix, field, normal.means.data(),
               normal.units.data(), cells_.data());
  multiply(cells_.data(), pull_.data());
  for (std::size_t step = 0; step < solver_steps_; ++step) {
    run_per_item(find_way_kernel, matrix.columns, stream_, matrix, step == 0, missing_.data(),
                 pull_.data(), left_.data(), way_.data());
    multiply(way_.data(), moved_.data());
    run_per_item(take_step_kernel, matrix.columns, stream_, matrix, left_.data(), way_.data(),
                 moved_.data(), cells_.data(), pull_.data());
  }
  run_per_item(fold_estimates_kernel, cells, stream_, matrix, cells_.data(), pull_.data(),
               normal.means.data(), normal.units.data(), estimates);
}

void SheetCrosser::cross(SheetView& view, std::size_t cells) {
  for (DeviceArray<float>* matrix : {&cells_, &pull_}) with_room(*matrix, cells);
  for (DeviceArray<float>* matrix : {&missing_, &way_, &moved_, &left_})
    with_room(*matrix, solver_steps_ > 0 ? cells : 0);
  for (std::size_t n = 0; n < directions_.size(); ++n) {
    auto& [unfolding, normals, columns, estimates] = directions_[n];
    const Unfolded matrix = {unfolding, cells / unfolding.rows};
    view.crossed[n] = {unfolding, with_room(columns, matrix.columns)};
    run_per_item(column_sums_kernel, matrix.columns, stream_, matrix, view.missing,
                 view.fields[kResidualField], columns.data());
    if (solver_steps_ > 0) {
      run_per_item(to_matrix_kernel, cells, stream_, matrix, view.missing, nullptr, nullptr,
                   missing_.data());
    }
    for (std::size_t field = 0; field < normals.size(); ++field) {
      view.crossed[n].estimates[field] = with_room(estimates[field], cells);
      estimate(unfolding, normals[field], cells, view.fields[field], estimates[field].data());
    }
  }
}

}  // namespace tenfill::cuda
