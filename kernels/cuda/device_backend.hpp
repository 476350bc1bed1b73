#pragma once

#include "cuda/update.hpp"

namespace tenfill::cuda {

/// What the GPU's back ends share: parameter sets in device memory.
class DeviceBackend : public Backend {
 public:
  explicit DeviceBackend(const Geometry& geometry) : size_(geometry.size()) {}

  std::unique_ptr<Parameters> allocate() final { return std::make_unique<DeviceValues>(size_); }

  void upload(std::span<const float> values, Parameters& to) final {
    stream_.copy(values.data(), values_of(to), values.size(), cudaMemcpyHostToDevice);
    stream_.wait();
  }

  Buffer<float> download(const Parameters& from) final {
    Buffer<float> values(size_);
    stream_.copy(values_of(from), values.data(), values.size(), cudaMemcpyDeviceToHost);
    stream_.wait();
    return values;
  }

  static DeviceStep on_device(const Step& step) {
    return {values_of(*step.current), values_of(*step.previous), values_of(*step.next),
            step.update};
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
};

std::unique_ptr<Backend> make_alternating_backend(const Problem& problem, Path path);

/// What it takes beside the parameter sets and the path.
double alternating_bytes(const Geometry& geometry);

}  // namespace tenfill::cuda
