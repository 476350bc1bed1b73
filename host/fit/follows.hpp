#pragma once

#include "fit/update.hpp"

namespace tenfill {

/// Whether `model`, which went on from the update's warm start, fits both the new and the old
/// entries about as well as the earlier model fitted the old ones. Test entries play no part.
bool follows(const Context& context, const Model& model, const ModelUpdate& update,
             const Parts& parts);

/// Whether the model's errors on these entries are about those that validated `before`.
bool fits_as_before(const Context& context, const Model& model, const TensorPart& part,
                    const Tuning& before, bool minds_single_ids);

}  // namespace tenfill
