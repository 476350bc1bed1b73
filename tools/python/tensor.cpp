#include "bindings.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/io.hpp"
#include "tenfill/kruskal.hpp"
#include "tenfill/train.hpp"

namespace tenfill::python {
namespace {

TrainOptions train_options(const Settings& settings) {
  TrainOptions options;
  settings.read("rank", options.rank);
  options.chooses_rank = !options.rank;
  settings.read("model", options.form);
  settings.read("solver", options.solver);
  settings.read("loss", options.loss);
  settings.read("weights", options.weights);
  settings.read("bias", options.bias);
  settings.read("regularization", options.lambda);
  settings.read("momentum", options.momentum);
  settings.read("max_iter", options.max_iterations);
  settings.read("tol", options.tolerance);
  settings.read("max_seconds", options.max_seconds);
  settings.read("holdout", options.holdout);
  settings.read("run_length", options.run_length);
  settings.read("refit", options.refit);
  settings.read("device", options.device.kind);
  settings.read("gpu", options.device.number);
  settings.read("threads", options.threads);
  settings.read("random_state", options.seed);
  settings.read("factors_only", options.factors_only);
  if (settings.has("lowest")) {
    settings.read("lowest", options.bounds.emplace().lowest);
    settings.read("highest", options.bounds->highest);
  }
  validate(options);
  return options;
}

nb::dict to_dict(const HistoryPoint& point) {
  nb::dict result;
  result["iteration"] = point.iteration;
  result["seconds"] = point.seconds;
  result["train_rmse"] = point.train_rmse;
  result["valid_rmse"] = point.valid_rmse;
  result["valid_mae"] = point.valid_mae;
  result["lambda"] = point.lambda;
  result["momentum"] = point.momentum;
  return result;
}

/// Checks the settings, and returns what `work` does. A GPU starts in the meantime.
nb::object while_device_starts(const nb::dict& values, std::size_t entries,
                               const nb::callable& work) {
  const TrainOptions options = train_options(Settings(values));
  const std::jthread gpu_start = start_device(options.device, options.path, entries);
  return work();
}

/// Takes the entries out of the tensors. Returns the model, the report as JSON, and any warnings.
std::tuple<Model, std::string, std::vector<std::string>> fit(
    Tensor& tensor, Tensor* valid, const Model* start, const nb::dict& values,
    const nb::object& on_round, const nb::object& on_candidate,
    const std::optional<std::filesystem::path>& page) {
  const Settings settings(values);
  TrainOptions options = train_options(settings);
  TrainingData data = {.tensor = std::move(tensor), .test = {0}};
  settings.read("validation_fraction", data.valid.share);
  if (valid != nullptr) data.valid = {0, std::move(*valid)};
  // Validation cannot be in the future, since the correction learns from it.
  if (options.holdout == Holdout::kFuture) data.test.share = HeldOut().share;
  options.diagnose = page.has_value();
  if (page) {
    check_writable(*page);
    check_output_kind(*page, FileKind::kReport);
  }

  Supervisor supervisor;
  options.interrupted = [&] { return supervisor.should_stop(); };
  std::vector<std::string> warnings;
  options.on_warning = [&](const std::string& text) { warnings.push_back(text); };
  if (!on_round.is_none()) {
    options.on_progress = [&](const HistoryPoint& point) {
      supervisor.call([&] { return static_cast<bool>(nb::bool_(on_round(to_dict(point)))); });
    };
  }
  if (!on_candidate.is_none()) {
    options.on_candidate = [&](const Candidate& candidate) {
      supervisor.call(
          [&] { return static_cast<bool>(nb::bool_(on_candidate(describe(candidate)))); });
    };
  }
  TrainResult result = supervisor.run([&] {
    return start != nullptr ? train_from(*start, std::move(data), options)
                            : train(std::move(data), options);
  });
  if (page) {
    const nb::gil_scoped_release no_gil;
    write_file(
        to_html(result, result.model.schema.value_name.empty() ? "the data"
                                                               : result.model.schema.value_name),
        *page);
  }
  return {std::move(result.model), to_json(result.report), std::move(warnings)};
}

/// The cells are given by the places of their ids among the model's labels.
Queries queries_of_places(
    const Model& model, const nb::ndarray<const std::uint32_t, nb::ndim<2>, nb::c_contig>& places) {
  const std::size_t modes = model.modes.size();
  Queries queries = {model.labels(), std::vector<Cell>(places.shape(0))};
  for (std::size_t at = 0; at < places.size(); ++at) {
    if (places.shape(1) != modes || places.data()[at] >= queries.labels[at % modes].size())
      throw InputError("a cell is beyond the model");
    queries.cells[at / modes][at % modes] = places.data()[at];
  }
  return queries;
}

/// Copies of the first member's, under the names that they have in the model file.
nb::dict arrays_of(const Model& model) {
  const Factors& factors = model.members.front().factors;
  nb::dict arrays;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const auto name = [&](char first) { return std::string(1, static_cast<char>(first + axis)); };
    const auto add = [&](char first, const std::vector<float>& matrix, std::size_t rank) {
      if (rank > 0) arrays[name(first).c_str()] = to_numpy(matrix, {matrix.size() / rank, rank});
    };
    add('U', factors.pairwise[axis], factors.pairwise_rank);
    add('A', factors.cp[axis], factors.cp_rank);
    if (factors.has_biases()) arrays[name('a').c_str()] = to_numpy(factors.biases[axis]);
  }
  return arrays;
}

/// The weights, and a list of the factors.
nb::tuple components(const Model& model) {
  Kruskal kruskal = to_kruskal(model);
  nb::list factors;
  for (std::vector<float>& matrix : kruskal.factors) {
    const std::size_t rows = matrix.size() / kruskal.rank;
    factors.append(to_numpy(std::move(matrix), {rows, kruskal.rank}));
  }
  return nb::make_tuple(to_numpy(std::move(kruskal.weights)), factors);
}

}  // namespace

void bind_tensors(nb::module_& module) {
  using nb::arg;
  nb::class_<Model>(module, "Model")
      .def_static(
          "load", [](const std::filesystem::path& path) { return load_model(path); }, WithoutGil())
      .def_prop_ro("labels",
                   [](const Model& model) -> std::vector<std::vector<std::string>> {
                     return model.labels();
                   })
      .def_ro("meta", &Model::meta)
      .def_ro("schema", &Model::schema)
      .def_prop_ro("time_mode",
                   [](const Model& model) {
                     return model.timeline ? std::optional(model.timeline->mode) : std::nullopt;
                   })
      .def_prop_ro("is_plain", &Model::is_plain)
      .def_prop_ro("is_kruskal", &is_kruskal)
      .def("plain", &plain_model, WithoutGil())
      .def(
          "save",
          [](const Model& model, const std::filesystem::path& path) { save_model(model, path); },
          WithoutGil())
      .def("queries", &queries_of_places)
      .def("arrays", &arrays_of)
      .def("components", &components)
      .def("write_ktensor", &write_ktensor, WithoutGil());
  module.def("while_device_starts", &while_device_starts);
  module.def("fit", &fit, arg("tensor"), arg("valid").none(), arg("start").none(), arg("settings"),
             arg("on_round").none(), arg("on_candidate").none(), arg("page").none());
}

}  // namespace tenfill::python
