#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/model.hpp"

// Questions about whole slices. A slice is given as the labels of each mode that it spans.

namespace tenfill {

/// The label that a user means by `text` in a mode of the model: that very label if there is one,
/// the trained id that is last in time for "latest", and else what `text` would match in a table.
/// Throws InputError.
std::string label_for(const Model& model, std::size_t mode, std::string_view text);

/// A sentence on those of `labels` that match an id of the model only by value; empty if none does.
std::string note_on_spellings(const Model& model, const Labels& labels);

struct RankedCell {
  Cell cell;  ///< Within the slice.
  Prediction prediction;
};

/// The `count` cells of `slice` with the lowest or highest predictions, the best first. `slice`
/// must have one label in every mode but `mode`. Labels of `mode` that were never trained are left
/// out.
std::vector<RankedCell> top(const Model& model, const Labels& slice, std::size_t mode,
                            std::size_t count, bool highest);

struct FillReport {
  std::size_t cells = 0;
  std::size_t observed = 0;           ///< Cells that kept their value.
  std::size_t left_out = 0;           ///< Entries of `observed` that lie outside the slice.
  std::filesystem::path labels_file;  ///< Empty for CSV, which has the labels in it.
  std::size_t unknown = 0;  ///< Of a wide table, the gaps whose series or time has no value at all.
};

/// Where the labels are listed of a file that has only row numbers.
inline std::filesystem::path labels_beside(std::filesystem::path path) {
  return path += ".labels.csv";
}

/// Where `fill` lists the labels of a `.tns` or `.npy`; empty for any other name.
std::filesystem::path labels_file_for(const std::filesystem::path& path);

/// Streams every cell of `slice` to `path`, with its value in `observed` or else among the model's
/// observations, and its prediction if it is in neither. The name decides the format: `.tns`,
/// `.npy`, `.tsv` or else CSV, gzipped with `.gz`. In the last two, the model of a wide table gives
/// that table back. Only an earlier output of `fill` is replaced.
FillReport fill(const Model& model, const Labels& slice, const Tensor& observed,
                const std::filesystem::path& path, int threads = 0);

}  // namespace tenfill
