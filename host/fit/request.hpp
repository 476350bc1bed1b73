#pragma once

#include "fit/update.hpp"

namespace tenfill {

/// What is asked for, with all that an earlier model or run adds to it.
struct Request {
  TrainOptions options;
  bool is_plain;  ///< Whether the model is to be only factors of the values as they are.
  ModelUpdate* update = nullptr;  ///< For a fit that goes on from the update's warm starts.
  /// Whether a checkpoint holds a fit of the values as they are, on cells that were held out.
  bool resumes_plain_view = false;

  /// That of a member, or null.
  const WarmStart* warm(std::size_t member = 0) const {
    return update != nullptr && member < update->warm.size() ? &update->warm[member] : nullptr;
  }

  /// Whether it goes on from a model whose entries are not at hand.
  bool lacks_old_entries() const { return update != nullptr && !update->has_all_entries; }

  Loss loss() const { return options.loss.value_or(Loss::kSquared); }
};

}  // namespace tenfill
