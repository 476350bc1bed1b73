#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tenfill/model.hpp"
#include "tenfill/team.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

struct ReadOptions {
  std::optional<double> missing;  ///< A value that marks a missing cell, such as -1.
  int threads = 0;
  /// One to eight ids and the value, each a name in the header or a position from 1. Queries need
  /// only the ids.
  std::vector<std::string> columns;
  std::int64_t bin_seconds = 0;  ///< Rounds the last id, a time, down to bins of this length.
  DateOrder dates = DateOrder::kAuto;
  char decimal_mark = 0;  ///< '.' or ','; 0 takes it from the values.
  std::string array;      ///< Which array of an .npz; may be empty if only one has the most axes.
  /// That of the model or of the training data. It supplies what the options above leave open.
  std::optional<Schema> like;
  /// Takes every negative value as data. Otherwise one that looks like the mark of a missing cell,
  /// such as a lone -1, or -999 far below the rest, is refused.
  bool is_signed = false;
};

/// Reads a table of ids and a value, or a dense NumPy array: see docs/formats.md. The path
/// "-" is standard input. Throws InputError. In a team, each rank reads a part of the file, and
/// gets all the labels and a share of the cells.
Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options = {},
                   Team& team = Team::alone());

/// Reads a table of ids, as many as `like` or `columns` has or else three, and keeps its order.
/// Throws InputError.
Queries read_queries(const std::filesystem::path& path, const ReadOptions& options = {});

/// The label that `text` would be in that mode of a table. Throws InputError.
std::string parse_id(std::string_view text, std::size_t mode, const Schema& like);

/// The seconds of a length such as "15m" or "1d". Throws InputError.
std::int64_t parse_duration(std::string_view text);

/// Writes lines of the ids and a value, gzipped if the name ends in `.gz`. The file appears whole
/// or not at all.
void write_tensor(const Tensor& tensor, const std::filesystem::path& path, int threads = 0);

/// Writes any bytes, such as a report. The file appears whole or not at all.
void write_file(std::string_view bytes, const std::filesystem::path& path);

/// Writes a NumPy `.npz`. A file already at `path` stays whole until the new one replaces it. A
/// model with observations is readable by no one whom their `readers` leave out.
void save_model(const Model& model, const std::filesystem::path& path);

/// Throws InputError if save_model could not write to `path`. It changes nothing there.
void check_writable(const std::filesystem::path& path);

/// Saves as `stem.npz` or, if that is taken, `stem-2.npz` and so on, and returns the path used.
std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem);

/// "tensor", "hinge" or "checkpoint" for a file that tenfill saved, and empty for any other.
std::string saved_kind(const std::filesystem::path& path);

/// Throws InputError if the file is no model, is damaged, or has a newer format.
Model load_model(const std::filesystem::path& path);

/// The same without the observations, which can be most of the file, and which predictions do not
/// need. `entries` is set to their number, or to 0.
Model load_model_without_observations(const std::filesystem::path& path,
                                      std::size_t* entries = nullptr);

}  // namespace tenfill
