#pragma once

#include <span>
#include <vector>

#include "correction/examples.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

/// One small gate, laid out for training on Examples. Its last hidden unit is a constant 1.
class Network {
 public:
  static constexpr std::size_t kStepExamples = 128;

  /// It starts out giving every cell the outputs `start`. The examples must outlive it, and their
  /// inputs must be standardised.
  Network(const Examples& examples, std::span<const float> start, std::size_t hidden,
          std::uint64_t seed);

  void train(std::vector<std::uint32_t> places, Loss loss, std::size_t steps);

  struct Output {
    float correction, log_spread;
  };

  /// For the examples at these places.
  std::vector<Output> outputs(std::span<const std::uint32_t> places);

  /// A row for each input, with a weight for each hidden unit.
  const std::vector<float>& first() const { return first_.weights; }

  /// A row for each hidden unit, with a weight for each of the examples' padded proposals.
  const std::vector<float>& second() const { return second_.weights; }

 private:
  /// A matrix whose last row is the biases, with the state of Adam (Kingma and Ba, 2015).
  struct Layer {
    Layer(std::size_t rows, std::size_t row_length);
    void update(float rate, float decay, std::size_t step);

    std::size_t columns;
    std::vector<float> weights, gradient, mean, square;
  };

  void forward(std::span<const std::uint32_t> places);
  float correction(std::size_t n) const;
  void backward(std::span<const std::uint32_t> places, Loss loss);

  const Examples& examples_;
  std::size_t hidden_;
  Layer first_, second_;
  std::uint64_t seed_;
  Buffer<float> rows_, units_, outputs_, unit_slopes_, transposed_;
};

}  // namespace tenfill
