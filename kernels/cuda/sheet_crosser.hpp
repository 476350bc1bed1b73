#pragma once

#include <vector>

#include "cuda/blas.hpp"
#include "sheet_worker.hpp"

namespace tenfill::cuda {

/// Makes it hold at least so many items, without keeping its contents. Sheets differ a little in
/// size, so it takes some more.
template <class T>
T* with_room(DeviceArray<T>& array, std::size_t size) {
  if (array.size() < size) {
    array = {};
    array = DeviceArray<T>(size + size / 8);
  }
  return array.data();
}

/// Estimates each cell of a sheet from the others of its column, in each direction.
class SheetCrosser {
 public:
  /// The last three must outlive it.
  SheetCrosser(const SheetSetting& setting, const Blas& blas,
               const DeviceArray<std::byte>& workspace, const Stream& stream);

  /// Queues that for a view of so many cells in device memory, and sets its `crossed`.
  void cross(SheetView& view, std::size_t cells);

 private:
  struct DeviceNormal {
    DeviceArray<float> means, units, precision;
  };

  struct Direction {
    Unfolding unfolding;
    std::vector<DeviceNormal> normals;  ///< For each field that it estimates.
    DeviceArray<FibreSums> columns;
    std::array<DeviceArray<float>, kFields> estimates;
  };

  void estimate(const Unfolding& unfolding, const DeviceNormal& normal, std::size_t cells,
                const float* field, float* estimates);

  const Blas& blas_;
  const DeviceArray<std::byte>& workspace_;
  const Stream& stream_;
  std::size_t solver_steps_;
  std::vector<Direction> directions_;
  /// Matrices with a column for each column of a direction.
  DeviceArray<float> missing_, cells_, pull_, way_, moved_;
  DeviceArray<float> left_;  ///< For each column.
};

}  // namespace tenfill::cuda
