#pragma once

#include <memory>

#include "backend.hpp"

namespace tenfill::reference {

/// The method as its equations read: serial, float64, and sharing no arithmetic with a fast path.
/// The path only decides whether dense rows share a Gram matrix in an alternating step.
std::unique_ptr<Backend> make_backend(const Problem& problem, Path path = Path::kEntries);

}  // namespace tenfill::reference
