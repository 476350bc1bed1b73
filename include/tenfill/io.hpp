#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenfill/model.hpp"
#include "tenfill/team.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// Numbers or words that mark a missing cell, such as -1 or "No data".
struct MissingMarks : std::vector<std::string> {
  MissingMarks() = default;
  MissingMarks(double number);  // NOLINT(google-explicit-constructor): as in `.missing = -1`.
  explicit MissingMarks(std::vector<std::string> texts) : vector(std::move(texts)) {}
};

struct ReadOptions {
  MissingMarks missing;
  int threads = 0;
  /// One to eight ids and the value, each a name in the header or a position from 1. Queries need
  /// only the ids. Of a wide table, the time and then the series.
  std::vector<std::string> columns;
  std::int64_t bin_seconds = 0;  ///< Rounds the time down to bins of this length.
  DateOrder dates = DateOrder::kAuto;
  char decimal_mark = 0;  ///< '.' or ','; 0 takes it from the values.
  std::string array;      ///< Which array of an .npz; may be empty if only one has the most axes.
  /// That of the model or of the training data. It supplies what the other options leave open.
  std::optional<Schema> like;
  /// Takes every value as data. Otherwise one that looks like the mark of a missing cell, such as a
  /// lone -1, or -999 or a frequent 9999 far from the rest, is refused.
  bool is_signed = false;
  /// The column of the time, "DATE+CLOCK" for two that are joined, or "none". If it is empty, a
  /// column of dates is the time.
  std::string time;
  std::string zone;      ///< Such as "Europe/London": the clock that times are put on.
  std::string encoding;  ///< A name that iconv knows; empty for UTF-8.
  Ids ids = Ids::kAuto;
  std::optional<Merge> merge;      ///< kMean unless given.
  bool is_wide = false;            ///< A time column, and a column for each series.
  std::optional<bool> has_header;  ///< Unless given, the first rows show it.
};

/// Throws InputError for an unknown zone or encoding, or options that contradict each other. The
/// readers check too; this fails before any other work.
void validate(const ReadOptions& options);

/// Reads a table of ids and a value, a wide table or a dense array: see docs/data.md. The path
/// "-" is standard input, and a folder stands for the files in it. Throws InputError. In a team,
/// each rank reads a part of the input, and gets all the labels and a share of the cells.
Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options = {},
                   Team& team = Team::alone());

/// The same for several files or folders, which are the parts of one table.
Tensor read_tensor(std::span<const std::filesystem::path> paths, const ReadOptions& options = {},
                   Team& team = Team::alone());

/// The files that `read_tensor` would read, in order. Throws InputError.
std::vector<std::filesystem::path> list_parts(std::span<const std::filesystem::path> paths);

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

/// Writes a NumPy `.npz`. Only another tensor model may be at `path` already, and it stays whole
/// until the new one replaces it. A model with observations is readable by no one whom their
/// `readers` leave out. All ranks of the team that trained it must call this. Rank 0 writes the
/// file, and the others send it their observations a block at a time.
void save_model(const Model& model, const std::filesystem::path& path, Team& team = Team::alone());

/// Throws InputError if nothing can be written to `path`. It changes nothing there.
void check_writable(const std::filesystem::path& path);

/// Whether a file with something in it would go, if an output took that path.
bool would_replace_a_file(const std::filesystem::path& path);

/// The kinds of file that tenfill writes.
enum class FileKind : std::uint8_t {
  kTensorModel,
  kHingeModel,
  kReport,
  kArray,
  kKtensor,
  kTable,
  kEntries
};

/// Throws InputError if a file of this kind would replace one of another, or if the name promises
/// a format that it is not. The functions here that write such a file check it too.
void check_output_kind(const std::filesystem::path& path, FileKind kind);

/// Removes the temporary files of all writes that are under way. It is for a signal handler that
/// goes on to end the process.
void remove_temporary_files() noexcept;

/// Saves as `stem.npz` or, if that is taken, `stem-2.npz` and so on, and returns the path used.
std::filesystem::path save_model_as_new(const Model& model, const std::filesystem::path& stem,
                                        Team& team = Team::alone());

/// "tensor", "hinge" or "checkpoint" for a file that tenfill saved, and empty for any other.
std::string saved_kind(const std::filesystem::path& path);

/// Throws InputError if the file is no model, is damaged, or has a newer format.
Model load_model(const std::filesystem::path& path, int threads = 0);

/// The same with only what predictions need. The observations can be most of the file, and only a
/// model that corrects or forecasts needs them.
Model load_model_for_predictions(const std::filesystem::path& path, int threads = 0);

/// The same to describe a model, without its observations in any case. `entries` is set to their
/// number, or to 0.
Model load_model_without_observations(const std::filesystem::path& path,
                                      std::size_t* entries = nullptr);

}  // namespace tenfill
