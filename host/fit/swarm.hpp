#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/random.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

struct Hyperparameters {
  double lambda = 0;
  double momentum = 0;
};

/// A particle swarm over log lambda and log(1 - momentum), for a target that moves: every particle
/// starts each round from the same model, and the model improves from round to round.
class Swarm {
 public:
  /// A given lambda or momentum is the same for all particles.
  Swarm(std::size_t particles, std::optional<double> lambda, std::optional<double> momentum,
        std::uint64_t seed);

  std::vector<Hyperparameters> positions() const;

  /// Moves the particles, given the error that each position reached.
  void learn(std::span<const double> errors);

  /// Passes each number that changes during a fit to `state`, which saves or restores it.
  void visit(auto& state) {
    random_.visit(state);
    for (Particle& particle : particles_) {
      for (std::size_t d = 0; d < kDimensions; ++d) {
        state("particles", particle.position[d], particle.velocity[d], particle.best[d]);
      }
      state("particles", particle.best_place);
    }
  }

 private:
  static constexpr std::size_t kDimensions = 2;
  using Point = std::array<double, kDimensions>;  ///< In the unit square.

  struct Particle {
    Point position{};
    Point velocity{};
    Point best{};
    std::size_t best_place = kMaxParticles;  ///< The number of particles that beat it then.
  };

  void move(Particle& particle, const Point& leader);

  std::optional<double> lambda_, momentum_;
  Random random_;
  std::vector<Particle> particles_;
};

}  // namespace tenfill
