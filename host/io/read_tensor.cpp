// Finds the files of the data, and hands them to the reader of their kind.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "data/cells.hpp"
#include "io/npy.hpp"
#include "io/read_array.hpp"
#include "io/read_table.hpp"
#include "io/table_file.hpp"
#include "io/zip_archive.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

/// Names that begin with . or _ are those of checksums and markers, such as Spark's _SUCCESS.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().filename().string().find_first_of("._") == 0) continue;
    if (entry.is_directory(error)) {
      throw InputError(
          fmt::format("{}: a folder among the parts of a table; name its files instead",
                      entry.path().string()));
    }
    files.push_back(entry.path());
  }
  if (files.empty())
    throw InputError(folder.string() + ": " +
                     (error ? error.message() : "the folder has no files"));
  std::ranges::sort(files);
  return files;
}

/// Every rank opens the files by itself, so they must be ones that all can read alike.
void require_common_files(std::span<const fs::path> files, Team& team) {
  std::vector<std::uint64_t> sizes;
  for (const fs::path& path : files) {
    if (std::error_code error; path == "-" || is_other(status(path, error))) {
      throw InputError(fmt::format(
          "{}: several ranks cannot read from a pipe or a device; save the data to a file",
          path == "-" ? "standard input" : path.string()));
    }
    const ByteSource opens(path);
    sizes.push_back(file_size(path));
  }
  const auto require_alike = [&](const fs::path& path, std::uint64_t own, std::string_view unit) {
    if (const auto [least, most] = std::ranges::minmax(of_each_rank(team, own)); least != most) {
      throw InputError(
          fmt::format("{}: one rank finds {} {}, and another {}; all need the same file",
                      path.string(), least, unit, most));
    }
  };
  require_alike(files.front().parent_path(), files.size(), "files");
  for (std::size_t n = 0; n < files.size(); ++n) require_alike(files[n], sizes[n], "bytes");
}

/// Nothing if the source holds no dense array.
std::optional<Records> read_dense(const Context& context, const fs::path& path, ByteSource& source,
                                  const ReadOptions& options) {
  const Portion portion = {context.team.rank(), context.team.size()};
  const std::string start(source.peek(kNpyMagic.size()));
  Records records;
  if (start.starts_with(kZipMagic)) {
    records = read_npz(path, options, portion);
  } else if (start == kNpyMagic) {
    records = read_npy(source, options, portion);
  } else if (is_dense_text(source)) {
    records = read_dense_text(source, options, portion);
  } else {
    return std::nullopt;
  }
  Tensor& tensor = records.tensor;
  tensor.missing = total(context.team, tensor.missing);
  if (!on_any_rank(context.team, !tensor.entries.empty()))
    throw Fault("the array has no entries: every value is missing");
  tensor.readers = source.readers();
  tensor.notes.source = source.name();
  return records;
}

}  // namespace

std::vector<fs::path> list_parts(std::span<const fs::path> paths) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::path& path : paths) {
    if (path != "-" && is_directory(path, error)) {
      std::ranges::copy(files_in(path), std::back_inserter(files));
    } else {
      files.push_back(path);
    }
  }
  if (files.empty() || files.size() > kMaxFiles)
    throw InputError(fmt::format("a table has 1 to {} files, not {}", kMaxFiles, files.size()));
  std::set<fs::path> seen;
  for (const fs::path& file : files) {
    const fs::path place = weakly_canonical(absolute(file, error), error);
    if (!seen.insert(error ? file : place).second)
      throw InputError(file.string() + ": the file is given twice");
  }
  return files;
}

Tensor read_tensor(std::span<const fs::path> paths, const ReadOptions& options, Team& team) {
  validate(options);
  const std::vector<fs::path> files = list_parts(paths);
  if (team.size() > 1) require_common_files(files, team);
  const Context context = {options.threads, team};
  auto source = std::make_unique<ByteSource>(files.front(), options.encoding);
  if (files.size() == 1) {
    std::optional<Tensor> dense = naming_faults(*source, [&]() -> std::optional<Tensor> {
      std::optional<Records> records = read_dense(context, files.front(), *source, options);
      if (!records) return std::nullopt;
      return to_tensor(context, *std::move(records), options);
    });
    if (dense) return *std::move(dense);
  }
  return to_tensor(context,
                   read_table(context, files, std::move(source), /*needs_value=*/true, options),
                   options);
}

Tensor read_tensor(const fs::path& path, const ReadOptions& options, Team& team) {
  return read_tensor(std::span(&path, 1), options, team);
}

Queries read_queries(const fs::path& path, const ReadOptions& options) {
  validate(options);
  const std::vector<fs::path> files = list_parts({&path, 1});
  const Context context = {options.threads};
  return to_queries(read_table(context, files,
                               std::make_unique<ByteSource>(files.front(), options.encoding),
                               /*needs_value=*/false, options)
                        .tensor);
}

}  // namespace tenfill
