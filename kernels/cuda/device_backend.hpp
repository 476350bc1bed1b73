#pragma once

#include "cuda/update.hpp"

namespace tenfill::cuda {

/// What the GPU's back ends share: parameter sets in device memory.
class DeviceBackend : public Backend {
 public:
  explicit DeviceBackend(const Geometry& geometry) : size_(geometry.size()) {}

  /// Takes the memory of that many sets now, so that `allocate` cannot fail for them.
  void reserve(std::size_t sets) {
    while (reserved_.size() < sets) reserved_.push_back(std::make_unique<DeviceValues>(size_));
  }

  std::unique_ptr<Parameters> allocate() final {
    reserve(1);
    std::unique_ptr<Parameters> set = std::move(reserved_.back());
    reserved_.pop_back();
    return set;
  }

  void upload(std::span<const float> values, Parameters& to) final {
    stream_.upload(values, values_of(to));
  }

  Buffer<float> download(const Parameters& from) final {
    Buffer<float> values(size_);
    stream_.download<float>(values_of(from), values);
    return values;
  }

  static DeviceStep on_device(const Step& step) {
    const bool draws = step.mean != nullptr;
    return {values_of(*step.current),
            values_of(*step.previous),
            values_of(*step.next),
            step.update,
            draws ? values_of(*step.centres) : nullptr,
            draws ? values_of(*step.mean) : nullptr,
            step.draw};
  }

 protected:
  Stream stream_;

 private:
  struct DeviceValues : Parameters {
    explicit DeviceValues(std::size_t size) : values(size) {}
    DeviceArray<float> values;
  };

  static float* values_of(const Parameters& set) {
    return static_cast<const DeviceValues&>(set).values.data();
  }

  std::size_t size_;
  std::vector<std::unique_ptr<Parameters>> reserved_;
};

std::unique_ptr<DeviceBackend> make_alternating_backend(const Problem& problem, Path path);

/// What it takes beside the parameter sets and the path.
double alternating_bytes(const Geometry& geometry);

}  // namespace tenfill::cuda
