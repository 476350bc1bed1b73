#pragma once

#include <filesystem>
#include <initializer_list>

// Checks that let a command fail before its long work, and not after.

namespace tenfill::cli {

/// "runs/rt.txt.gz" gives "rt".
std::filesystem::path model_stem(const std::filesystem::path& data);

/// Throws InputError unless `output` can be written and is none of the inputs.
void check_output(const std::filesystem::path& output,
                  std::initializer_list<std::filesystem::path> inputs);

/// Throws InputError if two outputs are one file. Empty ones do not count.
void check_distinct(std::initializer_list<std::filesystem::path> outputs);

/// `check_output` for a model. An empty `output` stands for a new file that is named after `data`.
/// It also warns of held-out files that are the training data.
void check_training_files(const std::filesystem::path& output, const std::filesystem::path& data,
                          std::initializer_list<std::filesystem::path> held_out);

/// A rough guess from the size of a data file; 0 for a pipe, or if it cannot be read.
std::size_t likely_entries(const std::filesystem::path& data);

}  // namespace tenfill::cli
