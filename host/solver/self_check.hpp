#pragma once

#include <functional>
#include <memory>

#include "backend.hpp"

namespace tenfill {

using BackendFactory = std::function<std::unique_ptr<Backend>(const Problem&)>;

/// Whether a trial on a tiny tensor, with the terms and the method of `like`, agrees with the
/// reference back end.
bool passes_self_check(const BackendFactory& make_backend, const Problem& like, Path path);

}  // namespace tenfill
