#include <system_error>

#include "bindings.hpp"
#include "tenfill/io.hpp"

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
  tenfill::python::bind_tensors(module);
  tenfill::python::bind_hinge(module);
}
