#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tenfill/answers.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/hinge.hpp"
#include "tenfill/train.hpp"

// What the commands report, as text (*summary.cpp) and as JSON (json.cpp). Each ends in a newline.

namespace tenfill::cli {

/// The lines on the role of each column, and on all that was skipped.
std::string column_lines(const ReadNotes& notes);

/// The lines on the records of a file that did not become entries of their own, if there were any.
std::string record_lines(std::string_view file, const Schema& schema,
                         std::optional<std::size_t> missing, std::optional<std::size_t> merged);

/// Both of those.
std::string reading_lines(const Tensor& tensor);

/// For a command without a summary: says on standard error what was skipped, if anything was.
void tell_skipped(const ReadNotes& notes);

/// The lines on what a model is made of, beside its factors, and on what its file holds.
std::string model_notes(const Schema& schema, const ModelSummary& model, std::size_t observations);

struct TrainOutcome {
  TrainReport report;
  bool wanted_split = false;  ///< Whether any entries were to be split off.
  std::filesystem::path output;
};

std::string train_summary(const TrainOutcome& outcome);
std::string eval_summary(const Scores& scores, const Tensor& tensor);

std::string top_json(const Schema& schema, const Answers& answers);

std::string devices_summary(const std::vector<DeviceStatus>& devices);
std::string devices_json(const std::vector<DeviceStatus>& devices);

struct HingeOutcome {
  hinge::Report report;
  std::optional<hinge::Scores> test;
  std::filesystem::path output;
};

std::string hinge_summary(const hinge::Options& options, const HingeOutcome& outcome);

/// `align_features`, with the file's name in a refusal.
void align_rows(const hinge::Model& model, hinge::Examples& rows, std::optional<int> shift,
                const std::filesystem::path& file);

/// "84.99% correct of 16,281 rows, hinge loss 0.35120", without a newline.
std::string hinge_scores_text(const hinge::Scores& scores);

std::string hinge_predictions_json(const hinge::Model& model, const std::vector<double>& values,
                                   const std::optional<hinge::Scores>& scores);

}  // namespace tenfill::cli
