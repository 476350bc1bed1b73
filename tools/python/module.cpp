#include <map>
#include <system_error>

#include "bindings.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/io.hpp"

namespace {

/// A setting in the words of the estimators' parameters.
std::string as_parameter(std::string_view setting, std::string_view value) {
  static const std::map<std::string_view, std::string_view> kOtherNames = {
      {"lambda", "regularization"},
      {"max-iters", "max_iter"},
      {"no-bias", "bias=False"},
      {"signed", "signed=True"},
      {"missing", "NaN in its place"}};
  if (const auto other = kOtherNames.find(setting); other != kOtherNames.end())
    return std::string(other->second);
  std::string name(setting);
  std::ranges::replace(name, '-', '_');
  if (value.empty()) return name;
  const bool is_number = value.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number ? fmt::format("{}={}", name, value) : fmt::format("{}='{}'", name, value);
}

/// As `tenfill devices --json` lists them.
nanobind::list devices() {
  namespace nb = nanobind;
  const std::vector<tenfill::DeviceStatus> statuses = [] {
    const nb::gil_scoped_release no_gil;
    return tenfill::list_devices();
  }();
  const auto text_or_none = [](const std::string& text) {
    return text.empty() ? nb::none() : nb::cast(text);
  };
  nb::list list;
  for (const tenfill::DeviceStatus& status : statuses) {
    const nb::dict device;
    device["name"] = status.name;
    device["description"] = text_or_none(status.description);
    device["usable"] = status.problem.empty();
    device["problem"] = text_or_none(status.problem);
    device["cublas"] = text_or_none(status.cublas);
    list.append(device);
  }
  return list;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's own signature.
NB_MODULE(_core, module) {
  namespace nb = nanobind;
  const nb::object input_error =
      nb::steal(PyErr_NewException("tenfill._core.InputError", PyExc_ValueError, nullptr));
  module.attr("InputError") = input_error;
  const nb::exception<tenfill::DeviceError> device_error(module, "DeviceError", PyExc_RuntimeError);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* input_error_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const tenfill::InputError& error) {
          const std::string text = error.worded(as_parameter);
          const nb::object message = nb::steal(
              PyUnicode_DecodeUTF8(text.data(), std::ssize(text), /*errors=*/"backslashreplace"));
          PyErr_SetObject(static_cast<PyObject*>(input_error_type), message.ptr());
        } catch (const std::system_error& error) {
          PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
        }
      },
      input_error.ptr());
  module.attr("version") = TENFILL_VERSION;
  module.attr("max_modes") = tenfill::kMaxModes;
  module.def("saved_kind", &tenfill::saved_kind);
  module.def("devices", &devices);
  tenfill::python::bind_tables(module);
  tenfill::python::bind_tensors(module);
  tenfill::python::bind_answers(module);
  tenfill::python::bind_hinge(module);
}
