#pragma once

#include <functional>
#include <string>

#include "runtime/context.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// A Context, with the functions through which the caller watches training. They are those of
/// TrainOptions, but none is empty, and an interruption of one rank is one of all.
struct FitContext : Context {
  std::function<void(const std::string&)> on_warning = [](const std::string& /*text*/) {};
  std::function<void(const Candidate&)> on_candidate = [](const Candidate& /*candidate*/) {};
  std::function<void(const HistoryPoint&)> on_progress = [](const HistoryPoint& /*point*/) {};
  std::function<bool()> interrupted = [] { return false; };

  /// For a fit whose history is not the one that will be reported.
  FitContext without_progress() const {
    FitContext quiet = *this;
    quiet.on_progress = FitContext().on_progress;
    return quiet;
  }
};

}  // namespace tenfill
