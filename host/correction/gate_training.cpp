// The correction is trained on (correction - residual)^2 / size, which lies between the squared
// error, in which a few restless cells would decide everything, and the relative one. The spread is
// trained on the likelihood of a Laplace distribution.

#include "correction/gate_training.hpp"

#include <cmath>

#include "cpu/simd.hpp"
#include "data/random.hpp"

namespace tenfill {

Network::Layer::Layer(std::size_t rows, std::size_t row_length)
    : columns(row_length),
      weights(rows * columns),
      gradient(weights),
      mean(weights),
      square(weights) {}

void Network::Layer::update(float rate, float decay, std::size_t step) {
  constexpr float kMeanPace = 0.1F;
  constexpr float kSquarePace = 0.01F;
  // It keeps the averages of a dead unit from becoming subnormal, and slow.
  constexpr float kTrace = 1e-15F;
  const auto unbias = [&](float pace) {
    return 1 / (1 - std::pow(1 - pace, static_cast<float>(step)));
  };
  const float of_mean = unbias(kMeanPace);
  const float of_square = unbias(kSquarePace);
  const std::size_t count = weights.size();
  for (std::size_t at = 0; at < count - columns; ++at) weights[at] *= 1 - decay * rate;
#pragma omp simd
  for (std::size_t at = 0; at < count; ++at) {
    const float slope = gradient[at] + kTrace;
    mean[at] += kMeanPace * (slope - mean[at]);
    square[at] += kSquarePace * (slope * slope - square[at]);
    weights[at] -= rate * of_mean * mean[at] / (std::sqrt(of_square * square[at]) + 1e-6F);
  }
}

Network::Network(const Examples& examples, std::span<const float> start, std::size_t hidden,
                 std::uint64_t seed)
    : examples_(examples),
      hidden_(hidden),
      first_(examples.shape.inputs, hidden),
      second_(hidden, examples.padded_proposals()),
      seed_(seed),
      rows_(kStepExamples * examples.width()),
      units_(kStepExamples * hidden),
      outputs_(kStepExamples * second_.columns),
      unit_slopes_(units_.size()),
      transposed_(second_.weights.size()) {
  Random random(seed);
  const double deviation = 1 / std::sqrt(static_cast<double>(examples.shape.inputs));
  for (std::size_t at = 0; at + hidden < first_.weights.size(); ++at)
    first_.weights[at] = static_cast<float>(deviation * random.normal());
  std::ranges::copy(start, &second_.weights[(hidden - 1) * second_.columns]);
}

void Network::forward(std::span<const std::uint32_t> places) {
  constexpr std::size_t kAhead = 8;
  constexpr std::size_t kLineFloats = 16;
  const std::size_t width = examples_.width();
  const std::size_t count = places.size();
  for (std::size_t n = 0; n < count; ++n) {
    // The examples lie far apart, and are too many for the cache.
    const std::uint32_t coming = places[std::min(n + kAhead, count - 1)];
    for (std::size_t at = 0; at < width; at += kLineFloats)
      __builtin_prefetch(examples_.inputs(coming) + at);
    __builtin_prefetch(&examples_.answers[coming]);
    std::copy_n(examples_.inputs(places[n]), width, &rows_[n * width]);
  }
  cpu::multiply({count, examples_.shape.inputs, hidden_, rows_.data(), width, 1,
                 first_.weights.data(), hidden_, units_.data(), hidden_});
  for (float& unit : std::span(units_).first(count * hidden_)) unit = std::max(unit, 0.0F);
  for (std::size_t n = 1; n <= count; ++n) units_[n * hidden_ - 1] = 1;
  cpu::multiply({count, hidden_, second_.columns, units_.data(), hidden_, 1, second_.weights.data(),
                 second_.columns, outputs_.data(), second_.columns});
}

float Network::correction(std::size_t n) const {
  const float* proposals = &rows_[n * examples_.width() + examples_.padded_inputs()];
  const float* weights = &outputs_[n * second_.columns];
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t at = 0; at < second_.columns; ++at) sum += weights[at] * proposals[at];
  return sum;
}

void Network::backward(std::span<const std::uint32_t> places, Loss loss) {
  constexpr float kSpreadWeight = 0.1F;
  constexpr float kMostError = 20;
  constexpr float kMostMisfit = 10;
  constexpr float kAbsoluteWithin = 0.1F;  // Smaller errors count as squares under either loss.
  const float most_error = loss == Loss::kAbsolute ? kAbsoluteWithin : kMostError;
  const float gain = loss == Loss::kAbsolute ? 1 / kAbsoluteWithin : 1;
  const std::size_t width = examples_.width();
  const std::size_t count = places.size();
  const std::size_t outputs = second_.columns;
  const std::size_t spread = examples_.shape.proposals;
  // Each output is replaced by the slope of the loss in it.
  for (std::size_t n = 0; n < count; ++n) {
    const Examples::Answer& answer = examples_.answers[places[n]];
    const float error = (correction(n) - answer.residual) / answer.size;
    float* output = &outputs_[n * outputs];
    const float misfit = std::abs(error) * quick_exp2(-std::clamp(output[spread], -30.0F, 30.0F));
    const float slope = gain * std::clamp(error, -most_error, most_error);
    const float* proposals = &rows_[n * width + examples_.padded_inputs()];
#pragma omp simd
    for (std::size_t at = 0; at < outputs; ++at) output[at] = slope * proposals[at];
    output[spread] = kSpreadWeight * (1 - std::min(misfit, kMostMisfit));
  }
  cpu::multiply({hidden_, count, outputs, units_.data(), 1, hidden_, outputs_.data(), outputs,
                 second_.gradient.data(), outputs});
  for (std::size_t unit = 0; unit < hidden_; ++unit) {
    for (std::size_t at = 0; at <= spread; ++at)
      transposed_[at * hidden_ + unit] = second_.weights[unit * outputs + at];
  }
  cpu::multiply({count, spread + 1, hidden_, outputs_.data(), outputs, 1, transposed_.data(),
                 hidden_, unit_slopes_.data(), hidden_});
#pragma omp simd
  for (std::size_t at = 0; at < count * hidden_; ++at)
    unit_slopes_[at] *= units_[at] > 0 ? 1.0F : 0.0F;
  cpu::multiply({examples_.shape.inputs, count, hidden_, rows_.data(), 1, width,
                 unit_slopes_.data(), hidden_, first_.gradient.data(), hidden_});
}

void Network::train(std::vector<std::uint32_t> places, Loss loss, std::size_t steps) {
  constexpr float kRate = 4e-3F;
  constexpr float kDecay = 1000;
  constexpr float kWarmingSteps = 50;
  const std::size_t count = std::min(kStepExamples, places.size());
  // The weights shrink as much in a short training as in a long one, where more examples hold them
  // up.
  const float decay = kDecay / static_cast<float>(steps);
  Random random(mix(seed_));
  std::size_t first = places.size();
  for (std::size_t step = 1; step <= steps; ++step, first += count) {
    if (first + count > places.size()) {
      random.shuffle(std::span(places));
      first = 0;
    }
    const std::span some(&places[first], count);
    forward(some);
    backward(some, loss);
    const auto done = static_cast<float>(step);
    const float rate =
        kRate * std::min(1.0F, done / kWarmingSteps) * (1 - done / static_cast<float>(steps));
    first_.update(rate, decay, step);
    second_.update(rate, decay, step);
  }
}

std::vector<Network::Output> Network::outputs(std::span<const std::uint32_t> places) {
  std::vector<Output> all;
  while (all.size() < places.size()) {
    const std::span some =
        places.subspan(all.size(), std::min(kStepExamples, places.size() - all.size()));
    forward(some);
    for (std::size_t n = 0; n < some.size(); ++n)
      all.push_back({correction(n), outputs_[n * second_.columns + examples_.shape.proposals]});
  }
  return all;
}

}  // namespace tenfill
