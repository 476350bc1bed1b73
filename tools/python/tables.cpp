// From Python's columns and arrays to tensors and queries.

#include "bindings.hpp"
#include "tenfill/arrays.hpp"

namespace tenfill::python {
namespace {

ReadOptions read_options(const nb::dict& values) {
  const Settings settings(values);
  ReadOptions options;
  const auto read_if_given = [&](const char* name, auto& target) {
    if (settings.has(name)) settings.read(name, target);
  };
  read_if_given("dates", options.dates);
  read_if_given("signed", options.is_signed);
  read_if_given("threads", options.threads);
  read_if_given("time", options.time);
  read_if_given("zone", options.zone);
  read_if_given("ids", options.ids);
  read_if_given("merge", options.merge);
  if (!settings.has("bin") || nb::object(values["bin"]).is_none()) return options;
  try {
    options.bin_seconds = parse_duration(nb::str(nb::object(values["bin"])).c_str());
  } catch (const InputError& error) {
    throw InputError(fmt::format("bin: {}", error.what()));
  }
  return options;
}

/// A column's name, its first ids, and whether they are strings.
using Sample = std::tuple<std::string, std::vector<std::string>, bool>;

TableBuilder make_builder(std::size_t rows, const std::vector<Sample>& samples,
                          const std::string& value_name, const nb::dict& values,
                          const Schema* like) {
  ReadOptions options = read_options(values);
  if (like != nullptr) options.like = *like;
  std::vector<ColumnSample> ids;
  ids.reserve(samples.size());
  for (const auto& [name, texts, is_text] : samples)
    ids.push_back({name, texts, is_text ? Ids::kText : Ids::kValue});
  return {rows, options, ids, value_name};
}

Tensor tensor_of_slices(const std::vector<std::size_t>& shape, const nb::callable& slice,
                        const nb::dict& values) {
  const auto read = [&](std::size_t i, std::span<double> cells) {
    const auto numbers = nb::cast<Vector<double>>(slice(i));
    if (numbers.size() != cells.size()) throw InputError("a slice has another size than the shape");
    std::ranges::copy(span_of(numbers), cells.begin());
  };
  return tensor_of_array(shape, read, read_options(values));
}

}  // namespace

void bind_tables(nb::module_& module) {
  using nb::arg;
  using Integers = Vector<std::int64_t>;
  nb::class_<Schema>(module, "Schema")
      .def_ro("id_names", &Schema::id_names)
      .def_ro("value_name", &Schema::value_name)
      .def_ro("time_mode", &Schema::time_mode)
      .def_ro("bin_seconds", &Schema::bin_seconds);
  const nb::class_<Queries> queries(module, "Queries");
  nb::class_<Tensor>(module, "Tensor")
      .def_static("of_slices", &tensor_of_slices)
      .def_prop_ro("schema", [](const Tensor& tensor) { return tensor.schema; })
      .def("label_times",
           [](Tensor& tensor, std::size_t mode, const Integers& ticks, std::int64_t per_second) {
             label_times(tensor, mode, span_of(ticks), per_second);
           });
  nb::class_<TableBuilder>(module, "TableBuilder")
      .def_static("make", &make_builder, arg("rows"), arg("samples"), arg("value_name"),
                  arg("settings"), arg("like").none())
      .def_prop_ro("schema", &TableBuilder::schema)
      .def(
          "set_values",
          [](TableBuilder& builder, std::size_t first, const Vector<double>& values) {
            builder.set_values(first, span_of(values));
          },
          WithoutGil())
      .def(
          "set_ids",
          [](TableBuilder& builder, std::size_t mode, const Integers& codes,
             const std::vector<std::string>& spellings) {
            builder.set_ids(mode, span_of(codes), spellings);
          },
          WithoutGil())
      .def(
          "set_texts",
          [](TableBuilder& builder, std::size_t mode, const Integers& starts,
             const Vector<std::uint8_t>& bytes) {
            builder.set_texts(mode, span_of(starts),
                              {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
          },
          WithoutGil())
      .def(
          "set_integers",
          [](TableBuilder& builder, std::size_t mode, const Integers& ids) {
            builder.set_integers(mode, span_of(ids));
          },
          WithoutGil())
      .def(
          "set_times",
          [](TableBuilder& builder, std::size_t mode, const Integers& clock, const Integers& utc,
             std::int64_t ticks_per_second) {
            builder.set_times(mode, span_of(clock), span_of(utc), ticks_per_second);
          },
          WithoutGil())
      .def("take_tensor", &TableBuilder::take_tensor, WithoutGil())
      .def("take_queries", &TableBuilder::take_queries, WithoutGil());
}

}  // namespace tenfill::python
