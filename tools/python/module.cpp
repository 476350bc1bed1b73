#include <system_error>

#include "bindings.hpp"
#include "tenfill/devices.hpp"
#include "tenfill/io.hpp"

namespace {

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
  const nb::exception<tenfill::InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<tenfill::DeviceError> device_error(module, "DeviceError", PyExc_RuntimeError);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
    }
  });
  module.attr("version") = TENFILL_VERSION;
  module.def("saved_kind", &tenfill::saved_kind);
  module.def("devices", &devices);
  tenfill::python::bind_tensors(module);
  tenfill::python::bind_hinge(module);
}
