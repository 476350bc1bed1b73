#pragma once

// Made-up data in time.

#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "data/labels.hpp"
#include "data/random.hpp"

namespace tenfill {

/// A tensor with numbered ids, of the cells for which `value_of` is not NaN. It is called in order.
inline Tensor tensor_from(const std::vector<std::size_t>& shape,
                          const std::function<double(const Cell&)>& value_of) {
  Tensor tensor;
  for (const std::size_t size : shape) tensor.labels.push_back(numbered_labels(0, size));
  tensor.schema.id_names.resize(shape.size());
  for (Cell cell{}; cell[0] < shape[0];) {
    if (const double value = value_of(cell); !std::isnan(value))
      append_cell(tensor, shape.size(), cell, static_cast<float>(value));
    std::size_t mode = shape.size() - 1;
    for (; ++cell[mode] == shape[mode] && mode > 0; --mode) cell[mode] = 0;
  }
  return tensor;
}

/// Readings with a daily rhythm, a drift that all sensors share, one of their own, and noise.
class Sensors {
 public:
  static constexpr std::size_t kDay = 24;

  Sensors(std::size_t sensors, std::size_t days, std::uint64_t seed = 1)
      : shape_{sensors, days * kDay} {
    Random random(seed);
    const std::vector<double> weather = drift(random);
    for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
      const double swing = random.uniform(2, 4);
      std::vector<double>& values = values_.emplace_back(drift(random));
      for (std::size_t hour = 0; hour < values.size(); ++hour) {
        values[hour] += 20 +
                        swing * std::sin(2 * std::numbers::pi * static_cast<double>(hour) / kDay) +
                        2 * weather[hour] + 0.2 * random.normal();
      }
    }
  }

  double operator()(std::size_t sensor, std::size_t hour) const { return values_[sensor][hour]; }

  using Mask = std::function<bool(const Cell&)>;

  /// Sensor x hour, with the cells for which the mask holds.
  Tensor where(const Mask& is_wanted) const {
    return tensor_from(shape_, [&](const Cell& cell) {
      return is_wanted(cell) ? values_[cell[0]][cell[1]] : NAN;
    });
  }

 private:
  std::vector<double> drift(Random& random) const {
    std::vector<double> values = {random.normal()};
    while (values.size() < shape_[1])
      values.push_back(0.9 * values.back() + 0.44 * random.normal());
    return values;
  }

  std::vector<std::size_t> shape_;
  std::vector<std::vector<double>> values_;
};

/// A mask of that share of single cells.
inline Sensors::Mask single_cells(double share) {
  return [=](const Cell& cell) { return to_unit(CellHash()(cell)) < share; };
}

/// A mask of that share of the sensors' whole days.
inline Sensors::Mask whole_days(double share) {
  return [=](const Cell& cell) { return to_unit(hash(cell[0], cell[1] / Sensors::kDay)) < share; };
}

}  // namespace tenfill
