#pragma once

#include "fit/update.hpp"

namespace tenfill {

/// Whether `model`, which went on from the update's warm start, fits both the new and the old
/// entries about as well as the earlier model fitted the old ones. Test entries play no part.
bool follows(const Context& context, const Model& model, const ModelUpdate& update,
             const Parts& parts);

}  // namespace tenfill
