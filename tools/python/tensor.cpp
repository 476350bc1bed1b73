#include "bindings.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/kruskal.hpp"
#include "tenfill/train.hpp"

namespace tenfill::python {
namespace {

TableBuilder make_builder(std::size_t rows, const nb::dict& values, const Model* like) {
  const Settings settings(values);
  ReadOptions options;
  settings.read("dates", options.dates);
  settings.read("threads", options.threads);
  if (const nb::object bin = values["bin"]; !bin.is_none()) {
    try {
      options.bin_seconds = parse_duration(nb::str(bin).c_str());
    } catch (const InputError& error) {
      throw InputError(fmt::format("bin: {}", error.what()));
    }
  }
  if (like != nullptr) options.like = like->schema;
  return {rows, options};
}

Tensor tensor_of_slices(const Shape& shape, const nb::callable& slice) {
  return tensor_of_array(shape, [&](std::size_t i, std::span<double> cells) {
    const auto values = nb::cast<Vector<double>>(slice(i));
    if (values.size() != cells.size()) throw InputError("a slice has another size than the shape");
    std::ranges::copy(span_of(values), cells.begin());
  });
}

TrainOptions train_options(const Settings& settings) {
  TrainOptions options;
  settings.read("rank", options.rank);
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
  settings.read("refit", options.refit);
  settings.read("device", options.device.kind);
  settings.read("gpu", options.device.number);
  settings.read("threads", options.threads);
  settings.read("random_state", options.seed);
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

/// Takes the entries out of the tensors. Returns the model, and the report as JSON.
std::pair<Model, std::string> fit(Tensor& tensor, Tensor* valid, const Model* start,
                                  const nb::dict& values, const nb::object& on_round,
                                  const nb::object& on_candidate) {
  const Settings settings(values);
  TrainOptions options = train_options(settings);
  TrainingData data = {.tensor = std::move(tensor), .test = {0}};
  settings.read("validation_fraction", data.valid.share);
  if (valid != nullptr) data.valid = {0, std::move(*valid)};
  if (start != nullptr) data.start = *start;

  Supervisor supervisor;
  options.interrupted = [&] { return supervisor.should_stop(); };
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
  TrainResult result = supervisor.run([&] { return train(std::move(data), options); });
  return {std::move(result.model), to_json(result.report)};
}

Result<float> predict_values(const Model& model, const Queries& queries, int threads) {
  std::vector<float> values(queries.cells.size());
  {
    const nb::gil_scoped_release no_gil;
    std::ranges::transform(predict(model, queries, threads), values.begin(), &Prediction::value);
  }
  return to_numpy(std::move(values));
}

/// The cells are given by the model's own row numbers.
Queries queries_of_rows(
    const Model& model,
    const nb::ndarray<const std::uint32_t, nb::shape<-1, kAxes>, nb::c_contig>& rows) {
  Queries queries = {model.labels, std::vector<Index>(rows.shape(0))};
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows.data()[at] >= model.labels[at % kAxes].size())
      throw InputError("a row number is beyond the model");
    queries.cells[at / kAxes][at % kAxes] = rows.data()[at];
  }
  return queries;
}

/// The ids of the other two modes are spellings. Returns row numbers and predictions.
std::vector<std::pair<std::uint32_t, float>> top_rows(const Model& model,
                                                      const std::array<std::string, kAxes>& ids,
                                                      std::size_t mode, std::size_t count,
                                                      bool highest) {
  Labels slice;
  for (std::size_t n = 0; n < kAxes; ++n) {
    slice[n] = n == mode ? model.labels[n] : std::vector{parse_id(ids[n], n, model.schema)};
  }
  std::vector<std::pair<std::uint32_t, float>> rows;
  for (const auto& [cell, prediction] : top(model, slice, mode, count, highest))
    rows.emplace_back(cell[mode], prediction.value);
  return rows;
}

/// Copies, under the names of the model file.
nb::dict arrays_of(const Model& model) {
  nb::dict arrays;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    const auto name = [&](char first) { return std::string(1, static_cast<char>(first + mode)); };
    const std::size_t rows = model.labels[mode].size();
    if (model.rank > 0)
      arrays[name('U').c_str()] = to_numpy(model.factors[mode], {rows, model.rank});
    if (model.cp_rank > 0)
      arrays[name('A').c_str()] = to_numpy(model.cp_factors[mode], {rows, model.cp_rank});
    if (!model.biases[mode].empty()) arrays[name('a').c_str()] = to_numpy(model.biases[mode]);
  }
  return arrays;
}

nb::list kruskal_factors(const Model& model) {
  Kruskal kruskal = to_kruskal(model);
  nb::list factors;
  for (std::size_t mode = 0; mode < kAxes; ++mode) {
    factors.append(
        to_numpy(std::move(kruskal.factors[mode]), {model.labels[mode].size(), kruskal.rank}));
  }
  return factors;
}

}  // namespace

void bind_tensors(nb::module_& module) {
  using nb::arg;
  nb::class_<Model>(module, "Model")
      .def_static("load", &load_model, WithoutGil())
      .def_ro("labels", &Model::labels)
      .def_ro("counts", &Model::counts)
      .def_ro("meta", &Model::meta)
      .def_prop_ro("columns", [](const Model& model) { return model.schema.columns; })
      .def("save", &save_model, WithoutGil())
      .def("predict", &predict_values)
      .def("queries", &queries_of_rows)
      .def("top", &top_rows)
      .def("arrays", &arrays_of)
      .def("kruskal_factors", &kruskal_factors)
      .def("write_ktensor", &write_ktensor, WithoutGil());
  const nb::class_<Queries> queries(module, "Queries");
  nb::class_<Tensor>(module, "Tensor")
      .def_static("of_slices", &tensor_of_slices)
      .def("name_columns", [](Tensor& tensor, const decltype(Schema::columns)& names) {
        tensor.schema.columns = names;
      });
  nb::class_<TableBuilder>(module, "TableBuilder")
      .def_static("make", &make_builder, arg("rows"), arg("settings"), arg("like").none())
      .def(
          "set_values",
          [](TableBuilder& builder, std::size_t first, const Vector<double>& values) {
            builder.set_values(first, span_of(values));
          },
          WithoutGil())
      .def(
          "set_ids",
          [](TableBuilder& builder, std::size_t mode, const Vector<std::int64_t>& codes,
             const std::vector<std::string>& spellings) {
            builder.set_ids(mode, span_of(codes), spellings);
          },
          WithoutGil())
      .def("take_tensor", &TableBuilder::take_tensor, WithoutGil())
      .def("take_queries", &TableBuilder::take_queries, WithoutGil());
  module.def("while_device_starts", &while_device_starts);
  module.def("fit", &fit, arg("tensor"), arg("valid").none(), arg("start").none(), arg("settings"),
             arg("on_round").none(), arg("on_candidate").none());
}

}  // namespace tenfill::python
