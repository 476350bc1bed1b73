#include "files.hpp"

#include <fmt/format.h>

#include <set>

#include "console.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"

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
  return data.extension() == ".gz" ? data.stem().stem() : data.stem();
}

void check_output(const fs::path& output, std::initializer_list<fs::path> inputs) {
  for (const fs::path& input : inputs) {
    if (is_same_file(output, input)) {
      throw InputError(fmt::format("{}: the output would replace the input file {}",
                                   output.string(), input.string()));
    }
  }
  check_writable(output);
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

void check_training_files(const fs::path& output, const fs::path& data,
                          std::initializer_list<fs::path> held_out) {
  const fs::path target = output.empty() ? unused_name(model_stem(data)) : output;
  check_output(target, {data});
  check_output(target, held_out);
  for (const fs::path& file : held_out) {
    if (is_same_file(file, data)) {
      tell(fmt::format("{} is also the training data, so its scores will flatter the model",
                       file.string()));
    }
  }
}

std::size_t likely_entries(const std::filesystem::path& data) {
  constexpr std::size_t kBytesPerLine = 16;
  std::error_code error;
  const std::size_t bytes = file_size(data, error);
  return error ? 0 : bytes / kBytesPerLine;
}

}  // namespace tenfill::cli
