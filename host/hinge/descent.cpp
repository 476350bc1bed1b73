#include "hinge/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hinge/vectorised.hpp"
#include "runtime/parallel.hpp"

namespace tenfill::hinge {

namespace {

// Without a given alpha, a weight's steps are sized by how far it can usefully go: the radius, or
// a few times the weight with which its feature alone moves a margin by 1.
constexpr double kShareOfRadius = 0.5;
constexpr double kMargins = 2;

/// squares = decay squares + (1 - decay) gradient^2
TENFILL_VECTORISED void average_squares(Vector& squares, const Vector& gradient, double decay) {
  for (std::size_t j = 0; j < squares.size(); ++j) {
    squares[j] = decay * squares[j] + (1 - decay) * gradient[j] * gradient[j];
  }
}

/// ease = alphas / (sqrt(gain squares) + least units)
TENFILL_VECTORISED void invert_metric(Vector& ease, const Vector& alphas, const Vector& squares,
                                      double gain, const Vector& units, double least) {
  for (std::size_t j = 0; j < ease.size(); ++j) {
    ease[j] = alphas[j] / (std::sqrt(gain * squares[j]) + least * units[j]);
  }
}

/// Overwrites `previous` with the next weights, before their projection.
TENFILL_VECTORISED void advance(Vector& previous, const Vector& weights, const Vector& direction,
                                const Vector& ease, Rule rule) {
  for (std::size_t j = 0; j < weights.size(); ++j) {
    previous[j] =
        weights[j] + rule.inertia * (weights[j] - previous[j]) - rule.rate * direction[j] * ease[j];
  }
}

}  // namespace

std::size_t batch_count(const Rows& rows, std::optional<std::size_t> batch) {
  if (batch) return divide_up(rows.size(), std::min(*batch, rows.size()));
  // More batches converge in fewer epochs, until their noise, or the work on the weights, outweighs
  // that. A step should visit several values for each weight.
  constexpr std::size_t kMostBatches = 64;
  constexpr std::size_t kValuesPerWeight = 4;
  return std::clamp<std::size_t>(rows.columns.size() / (kValuesPerWeight * rows.width), 1,
                                 kMostBatches);
}

Descent::Descent(const Problem& problem, const DescentSettings& settings)
    : rows_(problem.rows),
      method_(settings.method),
      random_(hash(settings.seed, "batches")),
      batches_(settings.batches),
      active_rows_(problem, settings.batches),
      projection_(settings.radius),
      alphas_(rows_.width, settings.alpha.value_or(0)),
      units_(settings.alpha ? Vector(rows_.width, 1) : problem.typical),
      ease_(rows_.width),
      weights_(rows_.width),
      previous_(rows_.width),
      gradient_(rows_.width),
      squares_(rows_.width),
      dual_{.pull = Vector(rows_.width)} {
  std::iota(batches_.begin(), batches_.end(), 0);
  for (std::size_t j = 0; j < rows_.width; ++j) {
    if (!settings.alpha)
      alphas_[j] = std::min(kShareOfRadius * settings.radius, kMargins / units_[j]);
    ease_[j] = alphas_[j] / units_[j];
  }
}

void Descent::step() {
  const Rule rule = rule_for(method_, steps_ + 1);
  find_gradient(rule);
  ++steps_;
  if (rule.adaptive) adapt_metric(rule);
  if (rule.mean_share != 0) average_gradient(rule);
  advance(previous_, weights_, gradient_, ease_, rule);
  weights_.swap(previous_);
  projection_.apply(weights_, ease_);
}

void Descent::find_gradient(const Rule& rule) {
  if (rule.look_ahead != 0) {
    ahead_.resize(weights_.size());
    std::ranges::transform(weights_, previous_, ahead_.begin(), [&](double now, double before) {
      return now + rule.look_ahead * (now - before);
    });
  }
  const std::size_t count = batches_.size();
  if (at_end_of_epoch()) {
    random_.shuffle(std::span(batches_));
    ++dual_.epochs;
  }
  const auto& [active, pull] =
      active_rows_.sum(batches_[steps_ % count], rule.look_ahead != 0 ? ahead_ : weights_);
  dual_.active += static_cast<double>(active);

  // Every batch is divided by the mean size, so that all rows weigh the same.
  const double factor = -static_cast<double>(count) / static_cast<double>(rows_.size());
  for (std::size_t j = 0; j < pull.size(); ++j) {
    gradient_[j] = factor * pull[j];
    dual_.pull[j] += pull[j];
  }
}

void Descent::adapt_metric(const Rule& rule) {
  constexpr double kDelta = 1e-8;
  average_squares(squares_, gradient_, rule.square_decay);
  if (rule.largest_square) {
    largest_squares_.resize(squares_.size());
    std::ranges::transform(largest_squares_, squares_, largest_squares_.begin(), std::ranges::max);
  }
  invert_metric(ease_, alphas_, rule.largest_square ? largest_squares_ : squares_, rule.square_gain,
                units_, kDelta / std::sqrt(static_cast<double>(steps_)));
}

void Descent::average_gradient(const Rule& rule) {
  mean_.resize(gradient_.size());
  for (std::size_t j = 0; j < mean_.size(); ++j) {
    mean_[j] = rule.mean_decay * mean_[j] + (1 - rule.mean_decay) * gradient_[j];
    gradient_[j] = rule.gradient_share * gradient_[j] + rule.mean_share * mean_[j];
  }
}

}  // namespace tenfill::hinge
