#include "fit/swarm.hpp"

#include <algorithm>
#include <cmath>

namespace tenfill {
namespace {

constexpr double kLowestLogLambda = -4;
constexpr double kHighestLogLambda = 0;
constexpr double kHighestMomentum = 0.99;

// Clerc and Kennedy's constriction coefficients.
constexpr double kInertia = 0.729;
constexpr double kAttraction = 1.494;

/// Keeps the swarm from collapsing onto a point that only suited an earlier model.
constexpr double kNoise = 0.05;
constexpr double kTopSpeed = 0.3;

}  // namespace

Swarm::Swarm(std::size_t particles, std::optional<double> lambda, std::optional<double> momentum,
             std::uint64_t seed)
    : lambda_(lambda), momentum_(momentum), random_(hash(seed, "swarm")), particles_(particles) {
  // A lattice covers both ranges evenly, even with few particles.
  for (std::size_t n = 0; n < particles; ++n) {
    const auto place = static_cast<double>(n);
    particles_[n].position = {(place + 0.5) / static_cast<double>(particles),
                              1 - std::fmod(0.1 + place * std::numbers::phi, 1)};
  }
}

std::vector<Hyperparameters> Swarm::positions() const {
  std::vector<Hyperparameters> result;
  for (const Particle& particle : particles_) {
    const double log_lambda = std::lerp(kLowestLogLambda, kHighestLogLambda, particle.position[0]);
    const double momentum = 1 - std::pow(1 - kHighestMomentum, particle.position[1]);
    result.push_back({lambda_.value_or(std::pow(10, log_lambda)), momentum_.value_or(momentum)});
  }
  return result;
}

void Swarm::learn(std::span<const double> errors) {
  const auto winner = std::ranges::min_element(errors) - errors.begin();
  const Point leader = particles_[winner].position;
  for (std::size_t n = 0; n < particles_.size(); ++n) {
    Particle& particle = particles_[n];
    // Errors of different rounds do not compare, but places in the field do. Old ones fade.
    const auto place = static_cast<std::size_t>(
        std::ranges::count_if(errors, [&](double error) { return error < errors[n]; }));
    if (place <= ++particle.best_place) {
      particle.best = particle.position;
      particle.best_place = place;
    }
    move(particle, leader);
  }
}

void Swarm::move(Particle& particle, const Point& leader) {
  for (std::size_t d = 0; d < kDimensions; ++d) {
    double& position = particle.position[d];
    double& velocity = particle.velocity[d];
    velocity *= kInertia;
    velocity += kAttraction * random_.uniform() * (particle.best[d] - position);
    velocity += kAttraction * random_.uniform() * (leader[d] - position);
    velocity = std::clamp(velocity + kNoise * random_.normal(), -kTopSpeed, kTopSpeed);
    position += velocity;
    // A particle that were merely stopped at a bound would stay there.
    if (position < 0 || position > 1) {
      position = position < 0 ? -position : 2 - position;
      velocity = -velocity;
    }
  }
}

}  // namespace tenfill
