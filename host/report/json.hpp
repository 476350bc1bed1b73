#pragma once

#include <string>

#include "tenfill/train.hpp"

namespace tenfill {

/// The settings and scores that a model file records. With no times, one seed gives one file. It
/// holds no entry of the data.
std::string model_meta(const TrainReport& report);

}  // namespace tenfill
