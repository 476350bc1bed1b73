// On few examples a network overfits, and can be worse than no correction. So several are trained,
// each without one group of the examples. Those groups then decide the shares of the networks, of
// one fixed set of weights, and of the simple method. All of that folds into a single gate.

#include "correction/learn_gate.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <memory>
#include <numeric>
#include <ranges>

#include "correction/calibration.hpp"
#include "correction/gate_training.hpp"
#include "correction/low_end.hpp"
#include "cpu/simd.hpp"

namespace tenfill {
namespace {

using Places = std::vector<std::uint32_t>;

/// Those in the group, and all others.
std::pair<Places, Places> divide_by_group(const Examples& examples, std::size_t group) {
  std::pair<Places, Places> places;
  for (std::uint32_t n = 0; n < examples.size(); ++n)
    (examples.answers[n].group == group ? places.first : places.second).push_back(n);
  return places;
}

/// Ridge regression of the residuals on the proposals, under the loss of the networks.
std::vector<float> fit_linear(const Examples& examples, const Places& places) {
  constexpr std::size_t kMostExamples = 100'000;
  constexpr std::size_t kBlock = 256;
  constexpr double kPriorExamples = 30;
  const std::size_t count = std::min(places.size(), kMostExamples);
  const std::size_t width = examples.padded_proposals();
  const auto proposals = static_cast<Eigen::Index>(examples.shape.proposals);
  const auto side = static_cast<Eigen::Index>(width);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(side, side);
  Eigen::MatrixXf block(side, kBlock);
  Eigen::MatrixXf part(side, side);
  for (std::size_t first = 0; first < count; first += kBlock) {
    const std::size_t columns = std::min(kBlock, count - first);
    for (std::size_t n = 0; n < columns; ++n) {
      const std::uint32_t place = places[(first + n) * places.size() / count];
      auto column = block.col(static_cast<Eigen::Index>(n));
      column = Eigen::Map<const Eigen::VectorXf>(examples.proposals(place), side);
      column[proposals] = examples.answers[place].residual;
      column /= std::sqrt(examples.answers[place].size);
    }
    cpu::multiply(
        {width, columns, width, block.data(), 1, width, block.data(), width, part.data(), width});
    sums += part.cast<double>();
  }
  Eigen::MatrixXd gram = sums.topLeftCorner(proposals, proposals);
  gram.diagonal() *= 1 + kPriorExamples / static_cast<double>(count);
  gram.diagonal().array() += 1e-6 * gram.diagonal().mean();
  const Eigen::VectorXf weights =
      gram.ldlt().solve(sums.col(proposals).head(proposals)).cast<float>();
  return {weights.begin(), weights.end()};
}

float weigh_linearly(const Examples& examples, std::size_t n, const std::vector<float>& weights) {
  return std::inner_product(weights.begin(), weights.end(), examples.proposals(n), 0.0F);
}

/// Of the errors that fixed weights leave, in sizes.
float typical_log_spread(const Examples& examples, const Places& places,
                         const std::vector<float>& weights) {
  constexpr std::size_t kMostExamples = 2000;
  constexpr float kMostError = 10;
  const std::size_t count = std::min(places.size(), kMostExamples);
  float sum = 1e-3F;
  for (std::size_t n = 0; n < count; ++n) {
    const std::uint32_t place = places[n * places.size() / count];
    const Examples::Answer& answer = examples.answers[place];
    sum +=
        std::min(kMostError, std::abs(weigh_linearly(examples, place, weights) - answer.residual) /
                                 answer.size);
  }
  return std::log2(sum / static_cast<float>(count));
}

/// What was taken out of each input: x became (x - centre) / deviation.
struct Standard {
  Eigen::ArrayXf centres, deviations;
  float unit;  ///< What the proposals and the answers were divided by.
};

/// Standardises the inputs, and brings the proposals and the answers to a size of about 1.
Standard standardise(Examples& examples) {
  const auto inputs = static_cast<Eigen::Index>(examples.shape.inputs - 1);
  Eigen::Map<Eigen::ArrayXXf> rows(examples.rows.data(),
                                   static_cast<Eigen::Index>(examples.width()),
                                   static_cast<Eigen::Index>(examples.size()));
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(inputs);
  Eigen::ArrayXd squares = sums;
  double sizes = 0;
  for (Eigen::Index n = 0; n < rows.cols(); ++n) {
    sums += rows.col(n).head(inputs).cast<double>();
    squares += rows.col(n).head(inputs).cast<double>().square();
    sizes += examples.answers[n].size;
  }
  const auto count = static_cast<double>(examples.size());
  // The examples have fewer neighbours than the final model will. An input that hardly varies among
  // them must not be blown up where it then does.
  constexpr float kLeastDeviation = 0.2F;
  const Standard standard = {
      (sums / count).cast<float>(),
      (squares / count - (sums / count).square()).max(0).sqrt().cast<float>() + kLeastDeviation,
      static_cast<float>(sizes / count)};
  const auto inverse = static_cast<float>(count / sizes);
  for (Eigen::Index n = 0; n < rows.cols(); ++n) {
    rows.col(n).head(inputs) = (rows.col(n).head(inputs) - standard.centres) / standard.deviations;
    rows.col(n).tail(static_cast<Eigen::Index>(examples.padded_proposals())) *= inverse;
    Examples::Answer& answer = examples.answers[n];
    for (float* number : {&answer.residual, &answer.size, &answer.lowest, &answer.highest,
                          &answer.base, &answer.low_level})
      *number *= inverse;
  }
  return standard;
}

enum Part : std::uint8_t { kLinearPart, kNetworkPart, kSimplePart, kGateParts };
using Shares = Eigen::Array<double, kGateParts, 1>;

/// What each part made of an example that it had not seen.
struct Judged {
  Shares corrections;
  Examples::Answer answer;
  float log_spread;

  double error(const Shares& shares) const {
    return (shares * corrections).sum() - answer.residual;
  }
};

/// A network and fixed weights, and what they make of the group that they were trained without.
struct Learner {
  Learner(const Examples& examples, std::size_t group, const GateSettings& settings) {
    constexpr std::size_t kPasses = 12;
    constexpr std::size_t kLeastSteps = 300;
    constexpr std::size_t kLeastPasses = 3;
    constexpr std::size_t kHidden = 32;
    auto [held_back, others] = divide_by_group(examples, group);
    linear = fit_linear(examples, others);
    const std::size_t of_pass = others.size() / Network::kStepExamples;
    const std::size_t steps = std::max(
        kLeastPasses * of_pass, std::clamp(kPasses * of_pass, kLeastSteps, settings.most_steps));
    std::vector<float> start = linear;
    start.push_back(typical_log_spread(examples, others, linear));
    network = std::make_unique<Network>(examples, start, kHidden, hash(settings.seed, group));
    network->train(std::move(others), settings.loss, steps);
    const std::vector<Network::Output> gated = network->outputs(held_back);
    for (std::size_t n = 0; n < held_back.size(); ++n) {
      const std::uint32_t place = held_back[n];
      const float simple =
          examples.shape.has_simple_method ? examples.proposals(place)[GateShape::kSimple] : 0;
      judged.push_back({{weigh_linearly(examples, place, linear), gated[n].correction, simple},
                        examples.answers[place],
                        gated[n].log_spread});
    }
  }

  std::vector<float> linear;
  std::unique_ptr<Network> network;
  std::vector<Judged> judged;
};

/// The squared error times this is an example's loss.
double weight_of(const Judged& one, const Shares& shares, Loss loss) {
  const double size = one.answer.size;
  return 1 / (loss == Loss::kAbsolute ? std::max(std::abs(one.error(shares)), size / 10) : size);
}

/// Least squares for shares that are not negative, and that add up to 1 at most.
Shares choose_shares(const std::vector<Judged>& judged, Loss loss) {
  constexpr int kSweeps = 300;
  const int reweightings = loss == Loss::kAbsolute ? 8 : 1;
  Shares shares = Shares::Zero();
  for (int round = 0; round < reweightings; ++round) {
    Eigen::Matrix3d gram = 1e-9 * Eigen::Matrix3d::Identity();
    Eigen::Vector3d target = Eigen::Vector3d::Zero();
    for (const Judged& one : judged) {
      const Eigen::Vector3d weighted = weight_of(one, shares, loss) * one.corrections;
      gram += weighted * one.corrections.matrix().transpose();
      target += weighted * one.answer.residual;
    }
    for (int step = 0; step < kSweeps * kGateParts; ++step) {
      const int part = step % kGateParts;
      shares[part] =
          std::max(0.0, shares[part] + (target[part] - gram.row(part).dot(shares.matrix())) /
                                           gram(part, part));
    }
  }
  return shares / std::max(1.0, shares.sum());
}

/// Whether `shares` lose less than `simpler` ones by more than their fitting would explain, and by
/// enough to pay for the time that every prediction then takes.
bool is_better(const std::vector<Judged>& judged, const Shares& shares, const Shares& simpler,
               Loss loss) {
  constexpr double kLeastGain = 0.004;
  constexpr double kChance = 6;
  const auto total_loss = [&](const Shares& some) {
    double sum = 0;
    for (const Judged& one : judged)
      sum += weight_of(one, some, loss) * std::pow(one.error(some), 2);
    return sum;
  };
  return total_loss(shares) <
         (1 - kLeastGain - kChance / static_cast<double>(judged.size())) * total_loss(simpler);
}

/// A series that is unlike all examples, such as a constant one, is safest near its own values.
/// That is wrong only for data in which other series show when one leaps out of its range.
bool may_keep_to_range(const std::vector<Judged>& judged, const Shares& shares) {
  constexpr double kMostCost = 1.001;
  double free = 0;
  double kept = 0;
  for (const auto& [corrections, answer, log_spread] : judged) {
    const double correction = (shares * corrections).sum();
    free += std::pow(correction - answer.residual, 2);
    kept += std::pow(
        std::clamp<double>(correction, answer.lowest, answer.highest) - answer.residual, 2);
  }
  return kept <= kMostCost * free;
}

/// The hidden units of all networks side by side, for inputs as `propose` gives them.
std::vector<float> first_layer(const std::vector<std::unique_ptr<Learner>>& learners,
                               const Standard& standard) {
  std::vector<float> weights;
  const auto inputs = static_cast<std::size_t>(standard.centres.size());
  for (const auto& learner : learners) {
    for (std::size_t unit = 0; unit + 1 < learner->network->hidden(); ++unit) {
      double bias = learner->network->first(inputs, unit);
      for (Eigen::Index input = 0; input < standard.centres.size(); ++input) {
        weights.push_back(learner->network->first(input, unit) / standard.deviations[input]);
        bias -= double{weights.back()} * standard.centres[input];
      }
      weights.push_back(static_cast<float>(bias));
    }
  }
  return weights;
}

std::vector<float> second_layer(const std::vector<std::unique_ptr<Learner>>& learners,
                                const Shares& shares, std::size_t proposals) {
  std::vector<float> weights;
  const auto count = static_cast<double>(learners.size());
  for (std::size_t output = 0; output <= proposals; ++output) {
    const double share = (output < proposals ? shares[kNetworkPart] : 1) / count;
    double bias = output == GateShape::kSimple ? shares[kSimplePart] : 0;
    for (const auto& learner : learners) {
      const std::size_t units = learner->network->hidden() - 1;
      for (std::size_t unit = 0; unit < units; ++unit)
        weights.push_back(static_cast<float>(share * learner->network->second(unit, output)));
      bias += share * learner->network->second(units, output);
      if (output < proposals) bias += shares[kLinearPart] / count * learner->linear[output];
    }
    weights.push_back(static_cast<float>(bias));
  }
  return weights;
}

/// So few stretches that one group has most of them cannot be judged apart. Single cells can.
void mix_groups_if_few(Examples& examples) {
  std::array<std::size_t, Examples::kGroups> counts{};
  for (const Examples::Answer& answer : examples.answers) ++counts[answer.group];
  if (2 * std::ranges::max(counts) <= examples.size() && std::ranges::min(counts) > 0) return;
  for (std::size_t n = 0; n < examples.size(); ++n)
    examples.answers[n].group = static_cast<std::uint8_t>(n % Examples::kGroups);
}

float low_end_for(const std::vector<Judged>& judged, const Shares& shares) {
  constexpr float kRoundedZero = 1e-6F;
  std::vector<LowEndCase> cases(judged.size());
  std::ranges::transform(judged, cases.begin(), [&](const Judged& one) {
    const float value = one.answer.base + one.answer.residual;
    // Rounding may have taken a 0 just below itself.
    return LowEndCase{std::abs(value) < kRoundedZero * std::abs(one.answer.base) ? 0 : value,
                      value + static_cast<float>(one.error(shares)), one.answer.low_level};
  });
  return choose_low_end(cases);
}

Calibration calibrate_gate(const std::vector<Judged>& judged, const Shares& shares) {
  std::vector<Miss> misses(judged.size());
  std::ranges::transform(judged, misses.begin(), [&](const Judged& one) {
    return Miss{one.log_spread, static_cast<float>(-one.error(shares)) /
                                    spread_of(one.answer.size, one.log_spread)};
  });
  return calibrate(std::move(misses));
}

/// For too few examples to learn from: the simple method, unless the base does better.
LearntGate gate_without_network(const Examples& examples) {
  const auto simple = [&](std::size_t n) {
    return examples.shape.has_simple_method ? examples.proposals(n)[GateShape::kSimple] : 0;
  };
  double gain = 0;
  for (std::size_t n = 0; n < examples.size(); ++n) {
    const float residual = examples.answers[n].residual;
    gain += std::abs(residual) - std::abs(residual - simple(n));
  }
  const bool helps = examples.shape.has_simple_method && gain >= 0;
  const float weight = helps ? 1 : 0;
  std::vector<Miss> misses(examples.size());
  for (std::size_t n = 0; n < examples.size(); ++n)
    misses[n].error =
        (examples.answers[n].residual - weight * simple(n)) / examples.answers[n].size;
  Gate gate = {.second = std::vector<float>(examples.shape.proposals + 1),
               .calibration = calibrate(std::move(misses))};
  gate.second[GateShape::kSimple] = weight;
  return {std::move(gate), helps};
}

}  // namespace

Examples examples_for(const Corrector& corrector, const Sources& sources,
                      const SeriesQueries& queries, std::span<const Entry> entries,
                      const Context& context) {
  constexpr std::uint32_t kTicksInStretch = 48;
  Examples examples = {sources.gate_shape()};
  examples.resize(entries.size());
  corrector.for_batches(queries, context, [&](const Batch& batch) {
    for (std::size_t n = 0; n < batch.count; ++n) {
      const auto [tick, place] = batch.cells[n].query;
      examples.take(batch, n, entries[place].value,
                    hash(batch.cells[n].key, tick / kTicksInStretch));
    }
  });
  return examples;
}

std::vector<float> correct_linearly(const Examples& examples) {
  std::array<Places, 2> halves;
  for (std::uint32_t n = 0; n < examples.size(); ++n)
    halves[examples.answers[n].group % 2].push_back(n);
  std::vector<float> corrections(examples.size());
  for (std::size_t half = 0; half < 2 && !halves[0].empty() && !halves[1].empty(); ++half) {
    const std::vector<float> weights = fit_linear(examples, halves[1 - half]);
    for (const std::uint32_t n : halves[half])
      corrections[n] = weigh_linearly(examples, n, weights);
  }
  return corrections;
}

LearntGate learn_gate(Examples examples, const GateSettings& settings, int threads) {
  const Loss loss = settings.loss;
  constexpr std::size_t kLeastExamples = 40;
  // Small data need more groups to judge by, and can pay for it.
  constexpr std::size_t kFewExamples = 50'000;
  if (examples.size() < kLeastExamples) return gate_without_network(examples);
  mix_groups_if_few(examples);
  const Standard standard = standardise(examples);
  std::vector<std::unique_ptr<Learner>> learners(examples.size() < kFewExamples ? 4 : 2);
  parallel_for(learners.size(), threads, [&](std::size_t group) {
    learners[group] = std::make_unique<Learner>(examples, group, settings);
  });
  std::vector<Judged> judged;
  for (const auto& learner : learners)
    judged.insert(judged.end(), learner->judged.begin(), learner->judged.end());
  Shares shares = choose_shares(judged, loss);
  const bool helps = is_better(judged, shares, Shares::Zero(), loss);
  const Shares only_simple = {0, 0, 1};
  const bool is_simple =
      examples.shape.has_simple_method && !is_better(judged, shares, only_simple, loss);
  // The networks stay in any case, since they also estimate the spread.
  if (is_simple) shares = only_simple;
  if (!helps) shares = Shares::Zero();
  Gate gate = {.first = first_layer(learners, standard),
               .second = second_layer(learners, shares, examples.shape.proposals),
               .keeps_to_range = !is_simple && may_keep_to_range(judged, shares),
               .low_end = standard.unit * low_end_for(judged, shares),
               .calibration = calibrate_gate(judged, shares)};
  gate.hidden = gate.first.size() / examples.shape.inputs;
  return {std::move(gate), helps};
}

}  // namespace tenfill
