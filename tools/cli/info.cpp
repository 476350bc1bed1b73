#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <memory>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "files.hpp"
#include "options.hpp"
#include "reading.hpp"
#include "results.hpp"
#include "tenfill/hinge.hpp"

namespace tenfill::cli {
namespace {

struct InfoArguments {
  Paths files;
  ReadOptions read;
  TrainOptions options;
  bool json = false;
};

using Counts = std::vector<std::vector<std::uint32_t>>;

/// A description, both as lines and as JSON.
struct Description {
  std::string text;
  nlohmann::ordered_json json;

  void add_modes(const Labels& labels, Counts counts, const Schema& schema) {
    text += line("Shape", shape_text(sizes_of(labels)));
    json["shape"] = sizes_of(labels);
    for (std::size_t mode = 0; mode < labels.size(); ++mode) {
      const std::vector<std::string>& ids = labels[mode];
      auto& entry = json["modes"][mode] = {{"name", schema.name(mode)},
                                           {"ids", ids.size()},
                                           {"first", ids.front()},
                                           {"last", ids.back()}};
      std::string summary =
          fmt::format("{}: {:.40} to {:.40}", schema.name(mode), ids.front(), ids.back());
      if (std::vector<std::uint32_t>& sizes = counts[mode]; !sizes.empty()) {
        const auto [least, most] = std::ranges::minmax(sizes);
        std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
        const std::uint32_t median = sizes[sizes.size() / 2];
        entry["entries"] = {{"min", least}, {"median", median}, {"max", most}};
        summary += fmt::format("; {} to {} entries an id, median {}", grouped(least), grouped(most),
                               grouped(median));
      }
      text += line(fmt::format("Mode {}", mode + 1), summary);
    }
    json["bin_seconds"] = schema.bin_seconds;
    json["wide"] = schema.is_wide();
    if (schema.bin_seconds != 0) {
      text +=
          line("Bins", fmt::format("{} seconds{}{}", grouped(schema.bin_seconds),
                                   schema.zone.empty() ? "" : ", on the clock of ", schema.zone));
    }
  }

  /// Adds a line if `meta` has a number at `pointer`.
  void add_figure(const char* pointer, std::string_view topic, std::string_view name) {
    const auto value = json["meta"].flatten().value(pointer, nlohmann::ordered_json());
    if (value.is_number()) text += line(topic, fmt::format("{} {:.5g}", name, value.get<double>()));
  }
};

Counts count_entries(const Tensor& tensor) {
  const std::size_t modes = tensor.labels.size();
  Counts counts;
  for (const std::vector<std::string>& ids : tensor.labels) counts.emplace_back(ids.size());
  const std::span<const Entry> entries = tensor.entries;
  // All ids but the last are counted once for each series.
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    const Index& start = entries[first].index;
    const std::size_t last_axis = std::min(modes, kAxes) - 1;
    const auto is_of_series = [&](const Index& index) {
      return (last_axis < 1 || index[0] == start[0]) && (last_axis < 2 || index[1] == start[1]);
    };
    for (; end < entries.size() && is_of_series(entries[end].index); ++end)
      ++counts.back()[entries[end].index[last_axis]];
    const Cell cell = cell_of(entries[first], tensor);
    for (std::size_t mode = 0; mode + 1 < modes; ++mode)
      counts[mode][cell[mode]] += static_cast<std::uint32_t>(end - first);
  }
  return counts;
}

Description describe_data(const Tensor& tensor, const TrainOptions& options) {
  std::future<Counts> counts = std::async(count_entries, std::cref(tensor));
  double cells = 1;
  for (const std::size_t size : sizes_of(tensor.labels)) cells *= static_cast<double>(size);
  double sum = 0;
  float lowest = tensor.entries.front().value;
  float highest = lowest;
  for (const Entry& entry : tensor.entries) {
    sum += entry.value;
    lowest = std::min(lowest, entry.value);
    highest = std::max(highest, entry.value);
  }
  const auto entries = static_cast<double>(tensor.entries.size());
  const double bytes = std::ceil(training_bytes(tensor, options));

  Description data = {
      .json = {{"kind", "data"},
               {"entries", tensor.entries.size()},
               {"density", entries / cells},
               {"missing", tensor.missing},
               {"merged", tensor.merged},
               {"values", {{"min", lowest}, {"mean", sum / entries}, {"max", highest}}},
               {"training_bytes", bytes}}};
  data.json = nlohmann::ordered_json::parse(with_notes(data.json.dump(), tensor));
  data.text = reading_lines(tensor);
  data.add_modes(tensor.labels, counts.get(), tensor.schema);
  data.text +=
      line("Entries", fmt::format("{}, {:.3g}% of the cells", grouped(tensor.entries.size()),
                                  100 * entries / cells)) +
      line("Values", fmt::format("{:g} to {:g}, mean {:.5g}", lowest, highest, sum / entries)) +
      line("Memory", fmt::format("about {} MB to train{}",
                                 grouped(static_cast<std::size_t>(std::ceil(bytes / 1e6))),
                                 options.rank ? fmt::format(" at rank {}", *options.rank) : ""));
  return data;
}

Description describe_tensor_model(const std::filesystem::path& path) {
  std::size_t observations = 0;
  const Model model = load_model_without_observations(path, &observations);
  const MemberSummary member = summarise(model.members.front());
  const bool bias = model.members.front().factors.has_biases();
  const std::string form = member.rank > 0 ? name_of(member.form) : "means";
  Description result = {
      line("Model", member.rank == 0 ? form
                                     : fmt::format("{}, rank {}{}{}", form, member.rank,
                                                   member.is_signed ? ", signed" : "",
                                                   bias ? "" : ", no biases")) +
          model_notes(model.schema, summarise(model), observations),
      {{"kind", "tensor"},
       {"model", form},
       {"rank", member.rank},
       {"bias", bias},
       {"plain", model.is_plain() && observations == 0},
       {"observations", observations},
       {"members", model.members.size()},
       {"corrected", model.correction.has_value()},
       {"meta", nlohmann::ordered_json::parse(model.meta)}}};
  Counts counts(model.modes.size());
  std::ranges::transform(model.modes, counts.begin(), &Mode::counts);
  result.add_modes(model.labels(), counts, model.schema);
  result.add_figure("/lambda", "Fit", "lambda");
  result.add_figure("/valid/rmse", "Valid", "RMSE");
  result.add_figure("/test/rmse", "Test", "RMSE");
  return result;
}

Description describe_hinge_model(const hinge::Model& model) {
  Description result = {
      line("Model", fmt::format("hinge, classes {} and {}, {}", model.classes[0], model.classes[1],
                                counted(model.weights.size(), "weight", "weights"))),
      {{"kind", "hinge"},
       {"classes", model.classes},
       {"nonzeros", model.weights.size()},
       {"intercept", model.intercept},
       {"meta", nlohmann::ordered_json::parse(model.meta)}}};
  result.add_figure("/radius", "Fit", "radius");
  result.add_figure("/objective", "Training", "hinge loss");
  return result;
}

Description describe(const InfoArguments& arguments) {
  const std::filesystem::path& file = arguments.files.front();
  const std::string kind = arguments.files.size() == 1 ? saved_kind(file) : "";
  if (kind.empty())
    return describe_data(read_with_cautions(arguments.files, arguments.read), arguments.options);
  if (kind == "hinge") return describe_hinge_model(hinge::load_model(file));
  if (kind != "checkpoint") return describe_tensor_model(file);
  return {"A checkpoint. To resume, run the command that wrote it again.\n", {{"kind", kind}}};
}

void run(const InfoArguments& arguments) {
  validate(arguments.options);
  const Description description = describe(arguments);
  print(arguments.json ? description.json.dump(-1, ' ', /*ensure_ascii=*/true) + '\n'
                       : description.text);
}

}  // namespace

Command info_command() {
  const auto arguments = std::make_shared<InfoArguments>();
  return {
      .name = "info",
      .summary = "Describe a model, or check data and their memory needs",
      .example = "tenfill info log.csv --columns user,service,time,ms --bin 1h",
      .options = with_read_options(
          {data_option(arguments->files, "A model, or data as for train"),
           {"--rank", "N", "For the estimate of memory [auto]", set_count(arguments->options.rank)},
           json_option(arguments->json)},
          arguments->read, /*with_bin=*/true),
      .run = [arguments] { run(*arguments); }};
}

}  // namespace tenfill::cli
