#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace tenfill {

/// A value that is made when it is first needed. Several threads may ask for it at once.
template <class T>
class Lazy {
 public:
  /// `make` returns a T. If it throws, the next call tries again.
  template <class Make>
  const T& get(const Make& make) const {
    if (const T* made = if_made()) return *made;
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.reset(new T(make()));
    made_.store(value_.get(), std::memory_order_release);
    return *value_;
  }

  const T* if_made() const { return made_.load(std::memory_order_acquire); }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<T> value_;
  mutable std::atomic<const T*> made_ = nullptr;
};

}  // namespace tenfill
