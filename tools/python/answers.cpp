#include "tenfill/answers.hpp"

#include "bindings.hpp"

namespace tenfill::python {
namespace {

/// A row for each item, with the `width` numbers that `number_of(item, column)` gives.
template <class T, class Item>
Result<T> to_matrix(const std::vector<Item>& items, std::size_t width, const auto& number_of) {
  std::vector<T> numbers(items.size() * width);
  for (std::size_t row = 0; row < items.size(); ++row) {
    for (std::size_t column = 0; column < width; ++column)
      numbers[row * width + column] = number_of(items[row], column);
  }
  return to_numpy(std::move(numbers), {items.size(), width});
}

template <class T>
Result<T> of_predictions(const Answers& answers, auto Prediction::* field) {
  std::vector<T> numbers(answers.predictions.size());
  std::ranges::transform(answers.predictions, numbers.begin(), field);
  return to_numpy(std::move(numbers));
}

/// `ids` has a spelling for every mode but `mode`.
Answers rank_ids(const ReadyModel& ready, const std::vector<std::string>& ids, std::size_t mode,
                 std::size_t count, bool highest, bool only_unseen, std::optional<double> level,
                 int threads) {
  const Model& model = ready.model();
  Labels slice;
  for (std::size_t n = 0; n < model.modes.size(); ++n) {
    const auto each = n == mode ? model.modes[n].labels : labels_for_each(ready, n, ids.at(n));
    slice.push_back(each ? *each : std::vector{label_for(ready, n, ids.at(n))});
  }
  return rank(ready, std::move(slice), mode, {count, highest, only_unseen, level, threads});
}

/// It takes the cells out of the queries.
Answers answer_queries(const ReadyModel& ready, Queries& queries, std::optional<double> level,
                       int threads) {
  return answer(ready, std::move(queries), level, threads);
}

Anomalies find_anomalies(const ReadyModel& ready, const Tensor* entries, std::size_t count,
                         double level, int threads) {
  const AnomalyOptions options = {count, level, threads};
  return entries != nullptr ? anomalies(ready, *entries, options) : anomalies(ready, options);
}

}  // namespace

void bind_answers(nb::module_& module) {
  using nb::arg;
  nb::class_<ReadyModel>(module, "ReadyModel")
      .def(
          "__init__",
          [](ReadyModel* ready, const Model& model, bool may_use_gpu, int gpu) {
            new (ready)
                ReadyModel(model, {may_use_gpu ? Device::Kind::kAuto : Device::Kind::kCpu, gpu});
          },
          nb::keep_alive<1, 2>());
  nb::class_<Answers>(module, "Answers")
      .def_ro("unknown", &Answers::unknown)
      .def("labels",
           [](const Answers& answers, std::size_t mode) { return answers.labels.at(mode); })
      .def("cells",
           [](const Answers& answers) {
             return to_matrix<std::uint32_t>(
                 answers.cells, answers.labels.size(),
                 [](const Cell& cell, std::size_t mode) { return cell[mode]; });
           })
      .def(
          "predictions",
          [](const Answers& answers) { return of_predictions<float>(answers, &Prediction::value); })
      .def("known",
           [](const Answers& answers) {
             return of_predictions<std::uint8_t>(answers, &Prediction::known);
           })
      .def("intervals", [](const Answers& answers) {
        return to_matrix<float>(answers.intervals, 2, [](const Interval& ends, std::size_t end) {
          return end == 0 ? ends.lower : ends.upper;
        });
      });
  nb::class_<Anomalies>(module, "Anomalies")
      .def_ro("expected", &Anomalies::expected)
      .def("values", [](const Anomalies& found) { return to_numpy(found.values); })
      .def("scores", [](const Anomalies& found) { return to_numpy(found.scores); });
  module.def("answer", &answer_queries, arg(), arg(), arg().none(), arg(), WithoutGil());
  module.def("forecast", &forecast, arg(), arg(), arg().none(), arg(), WithoutGil());
  module.def("rank", &rank_ids, arg(), arg(), arg(), arg(), arg(), arg(), arg().none(), arg(),
             WithoutGil());
  module.def("anomalies", &find_anomalies, arg(), arg().none(), arg(), arg(), arg(), WithoutGil());
}

}  // namespace tenfill::python
