#pragma once

#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <span>
#include <utility>

#include "tenfill/error.hpp"
#include "tenfill/names.hpp"

// The module `_core` only carries data across. What users see is the Python package beside it.

namespace tenfill::python {

namespace nb = nanobind;

void bind_tables(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_answers(nb::module_& module);
void bind_hinge(nb::module_& module);

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Vector<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
using Result = nb::ndarray<nb::numpy, T>;

/// Hands the values to NumPy without a copy.
template <class T>
Result<T> to_numpy(std::vector<T> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(
      kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return {kept->data(), shape.size(), shape.data(), owner};
}

/// Reads the settings of a fit. None leaves the library's default.
class Settings {
 public:
  explicit Settings(nb::dict values) : values_(std::move(values)) {}

  bool has(const char* name) const { return values_.contains(name); }

  template <class T>
  void read(const char* name, T& target) const {
    if (const nb::object value = values_[name]; !value.is_none()) target = convert<T>(name, value);
  }

  template <class T>
  void read(const char* name, std::optional<T>& target) const {
    if (const nb::object value = values_[name]; !value.is_none()) target = convert<T>(name, value);
  }

 private:
  template <class T>
  static T convert(const char* name, const nb::object& value) {
    const auto refuse = [&](const std::string& expected) {
      return InputError(
          fmt::format("{} must be {}, not {}", name, expected, nb::repr(value).c_str()));
    };
    if constexpr (std::is_enum_v<T>) {
      const auto found = std::ranges::find(kNames<T>, nb::str(value).c_str());
      if (found == kNames<T>.end())
        throw refuse(fmt::format("one of {}", fmt::join(kNames<T>, ", ")));
      return static_cast<T>(found - kNames<T>.begin());
    } else {
      T result{};
      if (nb::try_cast(value, result)) return result;
      if (std::is_same_v<T, bool>) throw refuse("True or False");
      if (std::is_same_v<T, std::string>) throw refuse("a string");
      throw refuse(std::is_integral_v<T> ? "a whole number from 0" : "a number");
    }
  }

  nb::dict values_;
};

/// Lets a fit that runs without the GIL answer Ctrl-C and call Python. An exception stops the fit,
/// and is raised once that has ended.
class Supervisor {
 public:
  /// Runs `call` with the GIL. It returns whether to stop.
  template <class Call>
  void call(const Call& call) {
    if (stop_) return;
    const nb::gil_scoped_acquire gil;
    try {
      stop_ = call();
    } catch (...) {
      error_ = std::current_exception();
      stop_ = true;
    }
  }

  bool should_stop() {
    // Waiting for the GIL can take longer than a round.
    constexpr std::chrono::milliseconds kPause{50};
    if (Clock::now() < next_check_) return stop_;
    call([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return false;
    });
    next_check_ = Clock::now() + kPause;
    return stop_;
  }

  template <class Work>
  auto run(const Work& work) {
    auto result = [&] {
      const nb::gil_scoped_release no_gil;
      return work();
    }();
    if (error_) std::rethrow_exception(error_);
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool stop_ = false;
  std::exception_ptr error_;
  Clock::time_point next_check_;
};

}  // namespace tenfill::python
