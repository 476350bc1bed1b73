// Keeps a slip of the hand, such as two swapped arguments, from costing a file.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "data/words.hpp"
#include "io/byte_source.hpp"
#include "io/foreign_formats.hpp"
#include "io/npy.hpp"
#include "io/output_file.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

constexpr auto kKindNames = std::to_array<std::string_view>(
    {"tensor model", "hinge model", "report", ".npy array", "ktensor", "table of text"});

/// Nothing for a file that tenfill could not have written.
std::optional<FileKind> kind_of_file(const fs::path& path) {
  const std::string saved = saved_kind(path);
  if (saved == "tensor") return FileKind::kTensorModel;
  if (saved == "hinge") return FileKind::kHingeModel;
  ByteSource source(path);
  const std::string_view start = source.peek(512);
  if (start.starts_with(kNpyMagic)) return FileKind::kArray;
  if (start.starts_with("ktensor\n")) return FileKind::kKtensor;
  if (start.starts_with("<!DOCTYPE html>") || start.starts_with("<!doctype html>"))
    return FileKind::kReport;
  if (contains(start, '\0') || why_foreign(start)) return std::nullopt;
  return FileKind::kTable;
}

/// Programs choose their reader by the name, and would fail on text that is named so.
void require_fitting_name(const fs::path& path, FileKind kind) {
  constexpr auto kOtherFormats = std::to_array<std::string_view>(
      {".arrow", ".bz2",    ".db",  ".feather", ".h5",  ".hdf5",    ".json",   ".jsonl", ".mat",
       ".nc",    ".npy",    ".npz", ".ods",     ".orc", ".parquet", ".pickle", ".pkl",   ".pq",
       ".rds",   ".sqlite", ".xls", ".xlsx",    ".xz",  ".zip",     ".zst"});
  const bool is_packed = kind == FileKind::kTable && path.extension() == ".gz";
  const std::string extension = (is_packed ? path.stem() : path).extension().string();
  const auto is_it = [&](std::string_view other) { return same_letters(extension, other); };
  if ((kind != FileKind::kTable && kind != FileKind::kKtensor) ||
      (std::ranges::none_of(kOtherFormats, is_it) && !is_it(".gz"))) {
    return;
  }
  throw InputError(
      fmt::format("{}: the output is a {}, and cannot be written as {}; name it {}", path.string(),
                  kKindNames.at(static_cast<std::size_t>(kind)), extension,
                  kind == FileKind::kTable ? ".csv or .tns, and convert that" : ".ktensor"));
}

}  // namespace

void check_output_kind(const fs::path& path, FileKind kind) {
  require_fitting_name(path, kind);
  std::error_code absent;
  if (!is_regular_file(path, absent) || is_empty(path, absent) || is_written_directly(path) ||
      kind_of_file(path) == kind) {
    return;
  }
  throw InputError(fmt::format(
      "{}: this is no {}, so it is not replaced by one; choose another name, or remove it",
      path.string(), kKindNames.at(static_cast<std::size_t>(kind))));
}

}  // namespace tenfill
