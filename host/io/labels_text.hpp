#pragma once

#include <fmt/format.h>

#include <string>

#include "io/output_file.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/io.hpp"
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

/// Writes it beside such an export, and returns its path. Standard output has no place beside it.
inline std::filesystem::path write_labels_beside(const std::filesystem::path& path,
                                                 const Schema& schema, const Labels& slice,
                                                 std::size_t first_number) {
  if (is_written_directly(path)) return {};
  std::filesystem::path labels_file = labels_beside(path);
  check_output_kind(labels_file, FileKind::kTable);
  write_file(labels_text(schema, slice, first_number), labels_file);
  return labels_file;
}

}  // namespace tenfill
