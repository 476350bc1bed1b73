#pragma once

// The arrays of one member in a model file. Each name begins with `prefix`. These throw Fault.

#include <string>

#include "io/model_archive.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

void write_factors(const Factors& factors, const Shape& shape, const std::string& prefix,
                   ModelWriter& file);

/// All but the counts, which a plain file keeps beside each axis's labels.
Factors read_factors(const ModelReader& file, const Shape& shape, const std::string& prefix);

void write_view(const View& view, const std::string& prefix, ModelWriter& file);
View read_view(const ModelReader& file, const std::string& prefix,
               const std::optional<Timeline>& timeline);

void write_transform(const std::vector<Rescaling>& transform, const std::string& prefix,
                     ModelWriter& file);
std::vector<Rescaling> read_transform(const ModelReader& file, const std::string& prefix);

void write_tuning(const Tuning& tuning, const std::string& prefix, ModelWriter& file);
Tuning read_tuning(const ModelReader& file, const std::string& prefix);

}  // namespace tenfill
