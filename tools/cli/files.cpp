#include "files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "console.hpp"
#include "tenfill/error.hpp"

namespace tenfill::cli {
namespace {

namespace fs = std::filesystem;

/// A stand-in for the new file that will be chosen on saving. Files already there do not matter.
fs::path unused_name(const fs::path& stem) {
  std::error_code unreadable;
  fs::path name = stem.string() + ".npz";
  for (int number = 2; fs::exists(fs::symlink_status(name, unreadable)); ++number) {
    name = fmt::format("{}-{}.npz", stem.string(), number);
  }
  return name;
}

/// Standard input may be redirected from a file, which must be protected like any other input.
fs::path opened_file(const fs::path& path) { return path == "-" ? "/dev/stdin" : path; }

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(opened_file(a), opened_file(b), absent);
}

}  // namespace

fs::path model_stem(const fs::path& data) {
  if (data == "-") return "model";
  if (std::error_code error; is_directory(data, error)) {
    const fs::path name = canonical(data, error).filename();
    return name.empty() ? "model" : name;
  }
  const std::set<fs::path> packed = {".gz", ".zst", ".bz2", ".xz"};
  return packed.contains(data.extension()) ? data.stem().stem() : data.stem();
}

Paths files_of(const Paths& inputs) {
  Paths files;
  for (const fs::path& input : inputs) {
    if (!input.empty()) std::ranges::copy(list_parts({&input, 1}), std::back_inserter(files));
  }
  return files;
}

void check_output(const fs::path& output, const Paths& inputs) {
  for (const fs::path& input : files_of(inputs)) {
    if (is_same_file(output, input)) {
      throw InputError(fmt::format("{}: the output would replace the input file {}",
                                   output.string(), input.string()));
    }
  }
  check_writable(output);
}

void check_output(const fs::path& output, FileKind kind, const Paths& inputs) {
  check_output(output, inputs);
  check_output_kind(output, kind);
}

void check_distinct(std::initializer_list<fs::path> outputs) {
  std::set<fs::path> seen;
  for (const fs::path& output : outputs) {
    std::error_code error;
    const fs::path place = fs::weakly_canonical(fs::absolute(output, error), error);
    if (!output.empty() && !error && !place.string().starts_with("/dev/") &&
        !seen.insert(place).second) {
      throw InputError(output.string() + ": two outputs would be written to this file");
    }
  }
}

void check_training_files(const fs::path& output, FileKind kind, const Paths& data,
                          const Paths& held_out) {
  const fs::path target = output.empty() ? unused_name(model_stem(data.front())) : output;
  check_output(target, held_out);
  check_output(target, kind, data);
  const Paths training = files_of(data);
  for (const fs::path& file : files_of(held_out)) {
    if (std::ranges::any_of(training,
                            [&](const fs::path& own) { return is_same_file(file, own); })) {
      tell(fmt::format("{} is also the training data, so its scores will flatter the model",
                       file.string()));
    }
  }
}

fs::path partial_stem(fs::path output) { return output.replace_extension(".partial"); }

std::size_t likely_entries(const Paths& data) {
  constexpr std::size_t kBytesPerLine = 16;
  std::size_t bytes = 0;
  for (const fs::path& file : files_of(data)) {
    std::error_code error;
    const std::size_t size = file_size(file, error);
    bytes += error ? 0 : size;
  }
  return bytes / kBytesPerLine;
}

}  // namespace tenfill::cli
