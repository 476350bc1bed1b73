#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

namespace tenfill {

using Json = nlohmann::ordered_json;

inline Json path_or_null(const std::filesystem::path& path) {
  return path.empty() ? Json() : Json(path.string());
}

/// ASCII only, so that no control code reaches a terminal. NaN and infinity become null.
inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace tenfill
