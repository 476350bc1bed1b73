#pragma once

#include <filesystem>
#include <initializer_list>
#include <vector>

#include "tenfill/io.hpp"

// Checks that let a command fail before its long work, and not after.

namespace tenfill::cli {

using Paths = std::vector<std::filesystem::path>;

/// "runs/rt.txt.gz" gives "rt", and the folder "runs/may/" gives "may".
std::filesystem::path model_stem(const std::filesystem::path& data);

/// The files of all those that are named, folders included.
Paths files_of(const Paths& inputs);

/// Throws InputError unless `output` can be written and is none of the inputs.
void check_output(const std::filesystem::path& output, const Paths& inputs);

/// The same, and it must replace no file of another kind.
void check_output(const std::filesystem::path& output, FileKind kind, const Paths& inputs);

/// Throws InputError if two outputs are one file. Empty ones do not count.
void check_distinct(std::initializer_list<std::filesystem::path> outputs);

/// `check_output` for a model. An empty `output` stands for a new file that is named after `data`.
/// It also warns of held-out files that are the training data.
void check_training_files(const std::filesystem::path& output, FileKind kind, const Paths& data,
                          const Paths& held_out);

/// "model.npz" gives "model.partial".
std::filesystem::path partial_stem(std::filesystem::path output);

/// Saves a tensor or a hinge model, and returns where: to `output`, or to a new file that is named
/// after `data` if that is empty. One that is cut short goes beside the file that it would replace.
template <class AnyModel>
std::filesystem::path save_trained(const AnyModel& model, const std::filesystem::path& output,
                                   const std::filesystem::path& data, bool is_cut_short,
                                   auto&... team) {
  if (output.empty()) return save_model_as_new(model, model_stem(data), team...);
  if (is_cut_short && would_replace_a_file(output))
    return save_model_as_new(model, partial_stem(output), team...);
  save_model(model, output, team...);
  return output;
}

/// A rough guess from the sizes of the files; 0 for a pipe, or if they cannot be read.
std::size_t likely_entries(const Paths& data);

}  // namespace tenfill::cli
