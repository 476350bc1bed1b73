#pragma once

#include <filesystem>

#include "tenfill/io.hpp"

namespace tenfill {

/// The first half of `check_output_kind`: the name must not promise another format.
void require_fitting_name(const std::filesystem::path& path, FileKind kind);

}  // namespace tenfill
