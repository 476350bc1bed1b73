// Keeps a slip of the hand, such as two swapped arguments, from costing a file.

#include "io/output_kind.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "data/words.hpp"
#include "io/byte_source.hpp"
#include "io/npy.hpp"
#include "io/output_file.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

constexpr auto kKindNames =
    std::to_array<std::string_view>({"tensor model", "hinge model", "report", ".npy array",
                                     "ktensor", "table as fill writes them", "list of entries"});

/// Nothing for a file that tenfill could not have written.
std::optional<FileKind> kind_of_file(const fs::path& path) {
  const std::string saved = saved_kind(path);
  if (saved == "tensor") return FileKind::kTensorModel;
  if (saved == "hinge") return FileKind::kHingeModel;
  ByteSource source(path);
  const std::string_view start = source.peek(kMaxModes * kMaxIdBytes);
  if (start.starts_with(kNpyMagic)) return FileKind::kArray;
  if (start.starts_with("ktensor\n")) return FileKind::kKtensor;
  if (start.starts_with("<!DOCTYPE html>") || start.starts_with("<!doctype html>"))
    return FileKind::kReport;
  const std::string_view line = start.substr(0, start.find('\n'));
  if (line.ends_with(",observed") || line.ends_with("\tobserved") || line == "mode,number,label")
    return FileKind::kTable;
  const bool is_only_numbers = line.find_first_not_of("0123456789 .e+-") == std::string_view::npos;
  return is_only_numbers && contains(line, ' ') ? std::optional(FileKind::kEntries) : std::nullopt;
}

}  // namespace

// Programs choose their reader by the name, and would fail on text that is named so.
void require_fitting_name(const fs::path& path, FileKind kind) {
  constexpr auto kOtherFormats = std::to_array<std::string_view>(
      {".arrow", ".bz2",    ".db",  ".feather", ".h5",  ".hdf5",    ".json",   ".jsonl", ".mat",
       ".nc",    ".npy",    ".npz", ".ods",     ".orc", ".parquet", ".pickle", ".pkl",   ".pq",
       ".rds",   ".sqlite", ".xls", ".xlsx",    ".xz",  ".zip",     ".zst"});
  const bool is_table = kind == FileKind::kTable || kind == FileKind::kEntries;
  const bool is_packed = is_table && path.extension() == ".gz";
  const std::string extension = (is_packed ? path.stem() : path).extension().string();
  const auto is_it = [&](std::string_view other) { return same_letters(extension, other); };
  if ((!is_table && kind != FileKind::kKtensor) ||
      (std::ranges::none_of(kOtherFormats, is_it) && !is_it(".gz"))) {
    return;
  }
  throw InputError(fmt::format("{}: the output is {}, and cannot be written as {}; name it {}",
                               path.string(), is_table ? "text" : "a ktensor", extension,
                               is_table ? ".csv or .tns, and convert that" : ".ktensor"));
}

bool would_replace_a_file(const fs::path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) && !is_empty(path, absent) && !is_written_directly(path);
}

void check_output_kind(const fs::path& path, FileKind kind) {
  require_fitting_name(path, kind);
  if (!would_replace_a_file(path) || kind_of_file(path) == kind) return;
  throw InputError(fmt::format(
      "{}: this is no {}, so it is not replaced by one; choose another name, or remove it",
      path.string(), kKindNames.at(static_cast<std::size_t>(kind))));
}

}  // namespace tenfill
