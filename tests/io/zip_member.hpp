#pragma once

#include "io/zip_archive.hpp"

namespace tenfill {

inline std::string member_of(const ZipReader& zip, const std::string& name) {
  const Buffer<char> bytes = zip.read(name);
  return {bytes.begin(), bytes.end()};
}

}  // namespace tenfill
