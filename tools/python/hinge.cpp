#include "tenfill/hinge.hpp"

#include <cmath>

#include "bindings.hpp"

namespace tenfill::python {
namespace {

template <class Container, class T>
Container copy_of(const Vector<T>& array) {
  return Container(span_of(array).begin(), span_of(array).end());
}

/// The arrays are those of a canonical CSR matrix whose columns all have values.
hinge::Examples make_examples(const Vector<std::uint64_t>& features, const Vector<double>& labels,
                              const Vector<std::size_t>& starts,
                              const Vector<std::uint32_t>& columns, const Vector<double>& values) {
  if (!std::ranges::all_of(span_of(values),
                           [](double x) { return std::abs(x) <= hinge::kLargestNumber; })) {
    throw InputError(fmt::format("X holds a value beyond {}", hinge::kLargestNumber));
  }
  return {copy_of<std::vector<std::uint64_t>>(features), copy_of<std::vector<double>>(labels),
          copy_of<Buffer<std::size_t>>(starts), copy_of<Buffer<std::uint32_t>>(columns),
          copy_of<Buffer<double>>(values)};
}

/// Returns the model, and the report as JSON.
std::pair<hinge::Model, std::string> fit_hinge(const hinge::Examples& examples,
                                               const nb::dict& values, const nb::object& on_round) {
  const Settings settings(values);
  hinge::Options options;
  settings.read("radius", options.radius);
  settings.read("method", options.method);
  settings.read("alpha", options.alpha);
  settings.read("batch_size", options.batch);
  settings.read("max_steps", options.steps);
  settings.read("gap", options.gap);
  settings.read("threads", options.threads);
  settings.read("random_state", options.seed);

  Supervisor supervisor;
  options.interrupted = [&] { return supervisor.should_stop(); };
  if (!on_round.is_none()) {
    options.on_progress = [&](const hinge::Progress& progress) {
      supervisor.call([&] {
        nb::dict state;
        state["radius"] = progress.radius;
        state["steps"] = progress.steps;
        state["objective"] = progress.objective;
        state["lower_bound"] = progress.lower_bound;
        return static_cast<bool>(nb::bool_(on_round(state)));
      });
    };
  }
  hinge::Result result = supervisor.run([&] { return hinge::train(examples, options); });
  return {std::move(result.model), to_json(options, result.report)};
}

}  // namespace

void bind_hinge(nb::module_& module) {
  using nb::arg;
  nb::class_<hinge::Examples>(module, "Examples").def_static("make", &make_examples);
  nb::class_<hinge::Model>(module, "HingeModel")
      .def_static("load", &hinge::load_model, WithoutGil())
      .def_ro("classes", &hinge::Model::classes)
      .def_ro("intercept", &hinge::Model::intercept)
      .def_rw("meta", &hinge::Model::meta)
      .def("features", [](const hinge::Model& model) { return to_numpy(model.features); })
      .def("weights", [](const hinge::Model& model) { return to_numpy(model.weights); })
      .def("save", &hinge::save_model, WithoutGil());
  module.def("fit_hinge", &fit_hinge, arg("examples"), arg("settings"), arg("on_round").none());
}

}  // namespace tenfill::python
