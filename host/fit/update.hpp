#pragma once

// New data for an earlier model: what is added to what, and whether its factors are a good start.

#include <optional>
#include <vector>

#include "fit/parts.hpp"
#include "fit/warm_start.hpp"

namespace tenfill {

/// With fewer entries, updates need not save time: they fit all rows, and start afresh sooner.
inline constexpr std::size_t kLeastEntriesToHurry = 50'000;

struct ModelUpdate {
  Shard shard;           ///< How the tensor is now dealt out.
  bool has_all_entries;  ///< Whether it now has the model's observations too.
  Buffer<Entry> unseen;  ///< Its entries that the model cannot have trained on, in order.
  /// For each member, or for none if too much is new for the model's choices to stand.
  std::vector<WarmStart> warm;
  std::optional<Timeline> timeline;      ///< The model's, for the tensor's labels.
  std::optional<Correction> correction;  ///< Likewise.
  std::vector<Index> wild;               ///< The old entries that its correction ignored, in order.
  std::vector<std::uint32_t> earlier_time_counts;  ///< For the tensor's ids of the time.
  Bounds earlier_bounds;
  std::vector<Calibration> earlier_calibrations;
  TrainReport::Continuation counts;

  /// For each entry of the tensor, before it is split, whether it is unseen.
  std::vector<bool> unseen_flags(const Tensor& tensor) const;

  /// Whether a fit from a random start would lose nothing.
  bool may_start_afresh() const {
    return has_all_entries || std::ranges::count(counts.kept_ids, 0) == std::ssize(counts.kept_ids);
  }
};

/// Gives the tensor the model's labels too, adds the model's observations to it, and deals it
/// out. A cell that both have keeps the tensor's value. `spare` is null, or the model's entries if
/// it needs them no more. Throws InputError.
ModelUpdate add_to_model(const Context& context, const Model& model, Buffer<Entry>* spare,
                         Tensor& tensor, const TrainOptions& options);

}  // namespace tenfill
