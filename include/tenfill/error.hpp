#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tenfill {

/// A file or a setting that the caller can correct. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  /// Gives a front end's words for a setting, such as "max-iters", and its value, which may be
  /// empty.
  using Wording = std::function<std::string(std::string_view setting, std::string_view value)>;

  /// `message` marks each setting that it names, as in "⟦momentum⟧ needs ⟦solver nag⟧". `what()`
  /// words them as the docs do, which is as the command line's options.
  explicit InputError(const std::string& message);

  std::string worded(const Wording& wording) const;

 private:
  std::shared_ptr<const std::string> message_;
};

/// A device that cannot do the work: no driver, no cuBLAS, too little memory, a failed call.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device has too little memory.
class DeviceMemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace tenfill
