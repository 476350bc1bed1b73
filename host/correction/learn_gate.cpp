// On few examples a network overfits, and can be worse than no correction. So several are trained,
// each without one group of the examples. Those groups then decide the shares of the networks, of
// one fixed set of weights, and of the simple method. All of that folds into a single gate.

#include "correction/learn_gate.hpp"

#include <Eigen/Core>
#include <cmath>
#include <ranges>

#include "correction/blend.hpp"
#include "correction/calibration.hpp"
#include "correction/gate_training.hpp"
#include "correction/linear_weights.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// Those in the group, and all others.
std::pair<ExamplePlaces, ExamplePlaces> divide_by_group(const Examples& examples,
                                                        std::size_t group) {
  std::pair<ExamplePlaces, ExamplePlaces> places;
  for (std::uint32_t n = 0; n < examples.size(); ++n)
    (examples.answers[n].group == group ? places.first : places.second).push_back(n);
  return places;
}

/// Of the errors that fixed weights leave, in sizes.
float typical_log_spread(const Examples& examples, const ExamplePlaces& places,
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
Standard standardise(Examples& examples, int threads) {
  constexpr std::size_t kGrain = 1 << 13;
  const auto inputs = static_cast<Eigen::Index>(examples.shape.inputs - 1);
  const auto inputs_of = [&](std::size_t n) {
    return Eigen::Map<Eigen::ArrayXf>(&examples.rows[n * examples.width()], inputs);
  };
  // For each range of examples, a column with the sums of the inputs, and then of their squares.
  Eigen::ArrayXXd parts = Eigen::ArrayXXd::Zero(
      2 * inputs, static_cast<Eigen::Index>(divide_up(examples.size(), kGrain)));
  parallel_ranges(examples.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    Eigen::ArrayXd own = Eigen::ArrayXd::Zero(2 * inputs);
    for (std::size_t n = begin; n < end; ++n) {
      own.head(inputs) += inputs_of(n).cast<double>();
      own.tail(inputs) += inputs_of(n).cast<double>().square();
    }
    parts.col(static_cast<Eigen::Index>(begin / kGrain)) = own;
  });
  const Eigen::ArrayXd sums = parts.topRows(inputs).rowwise().sum();
  const Eigen::ArrayXd squares = parts.bottomRows(inputs).rowwise().sum();
  double sizes = 0;
  for (const Examples::Answer& answer : examples.answers) sizes += answer.size;
  const auto count = static_cast<double>(examples.size());
  // The examples have fewer neighbours than the final model will. An input that hardly varies among
  // them must not be blown up where it then does.
  constexpr float kLeastDeviation = 0.2F;
  const Standard standard = {
      (sums / count).cast<float>(),
      (squares / count - (sums / count).square()).max(0).sqrt().cast<float>() + kLeastDeviation,
      static_cast<float>(sizes / count)};
  const auto inverse = static_cast<float>(count / sizes);
  parallel_ranges(examples.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n) {
      inputs_of(n) = (inputs_of(n) - standard.centres) / standard.deviations;
      float* proposals = &examples.rows[n * examples.width() + examples.padded_inputs()];
      for (float& proposal : std::span(proposals, examples.padded_proposals())) proposal *= inverse;
      Examples::Answer& answer = examples.answers[n];
      for (float* number : {&answer.residual, &answer.size, &answer.lowest, &answer.highest,
                            &answer.base, &answer.low_level})
        *number *= inverse;
    }
  });
  return standard;
}

constexpr std::size_t kHiddenUnits = 32;  ///< Of a network. The last is a constant 1.

/// Fixed weights and a network's layers, and what they make of the group that they were trained
/// without.
struct Learner {
  std::vector<float> linear, first, second;
  std::vector<Judged> judged;
};

Learner learn_without(const Examples& examples, std::size_t group, const GateSettings& settings) {
  constexpr std::size_t kPasses = 12;
  constexpr std::size_t kLeastSteps = 300;
  constexpr std::size_t kLeastPasses = 3;
  auto [held_back, others] = divide_by_group(examples, group);
  const std::vector<float> linear = fit_linear(examples, others);
  const std::size_t of_pass = others.size() / Network::kStepExamples;
  const std::size_t steps = std::max(
      kLeastPasses * of_pass, std::clamp(kPasses * of_pass, kLeastSteps, settings.most_steps));
  std::vector<float> start = linear;
  start.push_back(typical_log_spread(examples, others, linear));
  Network network(examples, start, kHiddenUnits, hash(settings.seed, group));
  network.train(std::move(others), settings.loss, steps);
  const std::vector<Network::Output> gated = network.outputs(held_back);
  Learner learner = {linear, network.first(), network.second()};
  for (std::size_t n = 0; n < held_back.size(); ++n) {
    const std::uint32_t place = held_back[n];
    const float simple =
        examples.shape.has_simple_method ? examples.proposals(place)[GateShape::kSimple] : 0;
    learner.judged.push_back(
        {{weigh_linearly(examples, place, linear), gated[n].correction, simple},
         examples.answers[place],
         gated[n].log_spread});
  }
  return learner;
}

/// The hidden units of all networks side by side, for inputs as `propose` gives them.
std::vector<float> first_layer(const std::vector<Learner>& learners, const Standard& standard) {
  std::vector<float> weights;
  const auto inputs = static_cast<std::size_t>(standard.centres.size());
  for (const Learner& learner : learners) {
    for (std::size_t unit = 0; unit + 1 < kHiddenUnits; ++unit) {
      double bias = learner.first[inputs * kHiddenUnits + unit];
      for (Eigen::Index input = 0; input < standard.centres.size(); ++input) {
        weights.push_back(learner.first[input * kHiddenUnits + unit] / standard.deviations[input]);
        bias -= double{weights.back()} * standard.centres[input];
      }
      weights.push_back(static_cast<float>(bias));
    }
  }
  return weights;
}

std::vector<float> second_layer(const std::vector<Learner>& learners, const Shares& shares,
                                std::size_t proposals) {
  std::vector<float> weights;
  const auto count = static_cast<double>(learners.size());
  for (std::size_t output = 0; output <= proposals; ++output) {
    const double share = (output < proposals ? shares[kNetworkPart] : 1) / count;
    double bias = output == GateShape::kSimple ? shares[kSimplePart] : 0;
    for (const Learner& learner : learners) {
      const auto weight_of_unit = [&](std::size_t unit) {
        return learner.second[unit * (learner.second.size() / kHiddenUnits) + output];
      };
      for (std::size_t unit = 0; unit + 1 < kHiddenUnits; ++unit)
        weights.push_back(static_cast<float>(share * weight_of_unit(unit)));
      bias += share * weight_of_unit(kHiddenUnits - 1);
      if (output < proposals) bias += shares[kLinearPart] / count * learner.linear[output];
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

LearntGate learn_gate(const Context& context, Examples examples, const GateSettings& settings) {
  const Loss loss = settings.loss;
  constexpr std::size_t kLeastExamples = 40;
  // Small data need more groups to judge by, and can pay for it.
  constexpr std::size_t kFewExamples = 50'000;
  // A step of a network takes less time than a sum over the ranks would. So they pool their
  // examples, whose number is limited, and share the networks out.
  join_lists(context.team, examples.rows, examples.answers);
  if (examples.size() < kLeastExamples) return gate_without_network(examples);
  mix_groups_if_few(examples);
  const Standard standard = standardise(examples, context.threads);
  std::vector<Learner> learners(examples.size() < kFewExamples ? 4 : 2);
  share_tasks(context.team, learners.size(), context.threads, [&](std::size_t group) {
    learners[group] = learn_without(examples, group, settings);
  });
  std::vector<Judged> judged;
  for (auto& [linear, first, second, own] : learners) {
    join_lists(context.team, linear, first, second, own);
    judged.insert(judged.end(), own.begin(), own.end());
  }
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
