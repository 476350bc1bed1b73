#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "backend.hpp"

namespace tenfill {

using BackendFactory = std::function<std::unique_ptr<Backend>(const Problem&)>;

/// Steps of one kind run the same kernels on a path.
enum class StepKind : std::uint8_t {
  kPlain,        ///< Those of a plain problem.
  kGeneral,      ///< Others that move all parameters at once.
  kAlternating,  ///< Those of AlternatingPasses.
};

StepKind step_kind(const Problem& problem);

/// Whether such steps on a tiny tensor agree with those of the reference back end.
bool passes_self_check(const BackendFactory& make_backend, StepKind kind, Path path);

}  // namespace tenfill
