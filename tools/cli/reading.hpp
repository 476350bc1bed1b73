#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "tenfill/io.hpp"

// What the commands share about files of entries, and about ids on the command line.

namespace tenfill::cli {

/// `options`, followed by those that say how a file is read. Only training data can choose a bin.
std::vector<Option> with_read_options(std::vector<Option> options, ReadOptions& read,
                                      bool with_bin);

/// `read_tensor`, which also tells the user its cautions.
Tensor read_with_cautions(std::span<const std::filesystem::path> paths, const ReadOptions& read);

/// The same for entries that are to meet a model's, which also tells of ids spelt otherwise there.
Tensor read_matching(std::span<const std::filesystem::path> paths, const ReadOptions& read,
                     const Model& model);

/// The options for a further file, whose columns and bins must match the model's.
ReadOptions matching(ReadOptions read, const Model& model);

struct ChosenIds {
  Labels labels;              ///< A mode that was not named has none.
  std::vector<bool> is_each;  ///< For each mode, whether "each" chose all its trained ids.
};

/// The ids that words such as "carrier=AA" choose.
ChosenIds chosen_ids(const Model& model, const std::vector<std::string>& choices);

}  // namespace tenfill::cli
