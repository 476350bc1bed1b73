#pragma once

#include <fmt/format.h>

#include <string>

#include "tenfill/model.hpp"
#include "tenfill/text.hpp"

namespace tenfill {

/// The CSV that goes with an export in which rows are numbered, from `first_number`.
inline std::string labels_text(const Schema& schema, const Labels& slice,
                               std::size_t first_number) {
  std::string text = "mode,number,label\n";
  for (std::size_t mode = 0; mode < slice.size(); ++mode) {
    for (std::size_t row = 0; row < slice[mode].size(); ++row) {
      text += fmt::format("{},{},{}\n", csv_field(schema.name(mode)), first_number + row,
                          csv_field(slice[mode][row]));
    }
  }
  return text;
}

}  // namespace tenfill
