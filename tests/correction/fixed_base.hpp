#pragma once

#include <functional>

#include "correction/base.hpp"

namespace tenfill {

/// A base that is a given function of the series and the tick, in the data's own units.
class FixedBase final : public Base {
 public:
  explicit FixedBase(std::function<double(const Cell&, std::size_t)> value_of)
      : value_of_(std::move(value_of)) {}

  Level level_of(const Cell& /*series*/) const override { return {}; }

  void write_rows(std::span<const LevelledSeries> series, std::span<float> rows) const override {
    const std::size_t ticks = rows.size() / series.size();
    for (std::size_t at = 0; at < rows.size(); ++at)
      rows[at] = static_cast<float>(value_of_(series[at / ticks].ids, at % ticks));
  }

  void write_at(const LevelledSeries& series, std::span<const std::uint32_t> ticks,
                float* to) const override {
    for (const std::uint32_t tick : ticks) *to++ = static_cast<float>(value_of_(series.ids, tick));
  }

 private:
  std::function<double(const Cell&, std::size_t)> value_of_;
};

}  // namespace tenfill
