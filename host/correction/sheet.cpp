#include "correction/sheet.hpp"

#include <Eigen/Core>
#include <cmath>

namespace tenfill {
namespace {

/// The nearness over each distance, for guesses and surprises. From the last one on, it is 0.
constexpr auto kNearness = [] {
  std::array<float, 64> table{};
  for (std::size_t distance = 0; distance < table.size(); ++distance)
    table[distance] = nearness(kPaceOfGuesses, static_cast<float>(distance));
  return table;
}();

float nearness_over(std::uint32_t distance) {
  return kNearness[std::min<std::size_t>(distance, kNearness.size() - 1)];
}

/// Spreads the points of a row over its ticks.
class RowSpreader {
 public:
  /// Without time, no cell has a neighbour.
  RowSpreader(std::size_t ticks, bool has_time)
      : ticks_(ticks), reach_(has_time ? kNearness[1] : 0) {}

  void spread(Sheet& sheet, std::size_t row) {
    const std::size_t first = row * ticks_;
    float* missing = &sheet.missing[first];
    float* residuals = &sheet.fields[kResidualField][first];
    std::fill_n(missing, ticks_, 1.0F);
    std::fill_n(residuals, ticks_, 0.0F);
    for (std::size_t n = sheet.rows[row].begin; n < sheet.rows[row].end; ++n) {
      missing[sheet.ticks[n]] = 0;
      residuals[sheet.ticks[n]] = sheet.residuals[n];
    }
    find_neighbours(sheet, sheet.rows[row], missing);

    const float* base = &sheet.base[first];
    float* values = &sheet.fields[kValueField][first];
    float* surprises = &sheet.fields[kSurpriseField][first];
#pragma omp simd
    for (std::size_t tick = 0; tick < ticks_; ++tick) {
      const float guess =
          bridge(near_before_[tick], before_[tick], near_after_[tick], after_[tick]);
      surprises[tick] = (1 - missing[tick]) * (residuals[tick] - guess);
      residuals[tick] += missing[tick] * guess;
      values[tick] = base[tick] + residuals[tick];
    }
  }

 private:
  void find_neighbours(const Sheet& sheet, const SheetRow& row, const float* missing) {
    if (reach_ == 0 || row.begin == row.end) {
      std::ranges::fill(near_before_, 0);
      std::ranges::fill(near_after_, 0);
      return;
    }
    const std::uint32_t* ticks = &sheet.ticks[row.begin];
    const float* residuals = &sheet.residuals[row.begin];
    const std::size_t count = row.end - row.begin;
    // `passed` counts the points before the tick, and then those up to it.
    for (std::size_t tick = 0, passed = 0; tick < ticks_; ++tick) {
      const auto here = static_cast<std::uint32_t>(tick);
      const std::size_t back = passed > 0 ? passed - 1 : 0;
      near_before_[tick] = passed > 0 ? nearness_over(here - ticks[back]) : 0;
      before_[tick] = residuals[back];
      passed += static_cast<std::size_t>(missing[tick] == 0);
      const std::size_t ahead = std::min(passed, count - 1);
      near_after_[tick] = passed < count ? nearness_over(ticks[ahead] - here) : 0;
      after_[tick] = residuals[ahead];
    }
  }

  std::size_t ticks_;
  float reach_;
  std::vector<float> near_before_ = std::vector<float>(ticks_), before_ = near_before_;
  std::vector<float> near_after_ = near_before_, after_ = near_before_;
};

Range range_of(std::span<const float> values) {
  if (values.empty()) return {};
  const Eigen::Map<const Eigen::ArrayXf> all(values.data(), std::ssize(values));
  return range_around(all.minCoeff(), all.mean(), all.maxCoeff(), values.size());
}

void take_points(Sheet& sheet, std::size_t row, std::span<const TimedValue> points,
                 const Layout& layout, const Base& predictions) {
  auto& [begin, end, sums] = sheet.rows[row];
  std::uint32_t* ticks = sheet.ticks.data() + begin;
  float* values = sheet.values.data() + begin;
  float* residuals = sheet.residuals.data() + begin;
  const Level level = sheet.series[row].level;
  for (std::size_t n = 0; n < points.size(); ++n) {
    ticks[n] = points[n].tick;
    values[n] = level.to_safe_view(points[n].payload);
  }
  sheet.ranges[row] = range_of({values, points.size()});
  if (layout.is_dense()) {
    const float* base = &sheet.base[row * layout.ticks];
    for (std::size_t n = 0; n < points.size(); ++n) residuals[n] = base[ticks[n]];
  } else {
    predictions.write_at(sheet.series[row], {ticks, points.size()}, residuals);
  }
  double sum = 0;
  double sizes = 0;
  for (std::size_t n = 0; n < points.size(); ++n) {
    residuals[n] = values[n] - residuals[n];
    sum += residuals[n];
    sizes += std::abs(residuals[n]);
  }
  sums = {static_cast<float>(points.size()), static_cast<float>(sum), static_cast<float>(sizes)};
}

void compare_panels(Sheet& sheet, const Layout& layout) {
  using Cells = Eigen::Map<const Eigen::VectorXf>;
  const auto surprises = [&](std::size_t place) {
    return Cells(&sheet.fields[kSurpriseField][place * layout.panel_cells()],
                 static_cast<Eigen::Index>(layout.panel_cells()));
  };
  const std::size_t count = sheet.panels.size();
  std::vector<float> norms(count);
  for (std::size_t place = 0; place < count; ++place)
    norms[place] = surprises(place).norm() + 1e-9F;
  sheet.likenesses.assign(count, {});
  for (std::size_t place = 0; place < count; ++place) {
    for (std::size_t other = place + 1;
         other < count && sheet.panels[other] <= sheet.panels[place] + kReachBeside; ++other) {
      sheet.likenesses[place][sheet.panels[other] - sheet.panels[place] - 1] =
          std::max(0.0F, surprises(place).dot(surprises(other)) / norms[place] / norms[other]);
    }
  }
}

}  // namespace

void Sheet::load(std::span<const std::uint64_t> some_panels, const Layout& layout,
                 const SeriesValues& observed, const Base& predictions, int threads, Depth depth) {
  constexpr std::size_t kTaskCells = 1 << 15;
  constexpr std::size_t kLeastTaskRows = 4;
  panels.assign(some_panels.begin(), some_panels.end());
  series.resize(panels.size() * layout.panel_rows);
  rows.resize(series.size());
  ranges.resize(series.size());
  std::vector<std::span<const TimedValue>> points(series.size());
  std::size_t count = 0;
  for (std::size_t row = 0; const std::uint64_t panel : panels) {
    std::uint64_t key = panel * layout.panel_rows;
    auto next = std::ranges::lower_bound(observed.series, key, {}, &SeriesRange::key);
    for (; key < (panel + 1) * layout.panel_rows; ++key, ++row) {
      if (next != observed.series.end() && next->key == key)
        points[row] = observed.points_of(*next++);
      series[row].ids = layout.keys.ids_of(key);
      series[row].level = predictions.level_of(series[row].ids);
      rows[row] = {count, count + points[row].size()};
      count = rows[row].end;
    }
  }
  ticks.resize(count);
  values.resize(count);
  residuals.resize(count);
  const std::size_t width = layout.is_dense() ? layout.ticks : 0;
  base.resize(rows.size() * width);
  const bool spreads = layout.is_dense() && depth == Depth::kCells;
  missing.resize(spreads ? base.size() : 0);
  for (Buffer<float>& field : fields) field.resize(missing.size());
  view = {layout.sources,      layout.ticks,
          layout.order.period, ticks.data(),
          values.data(),       residuals.data(),
          missing.data(),      {fields[0].data(), fields[1].data(), fields[2].data()}};

  const std::size_t grain = std::max(kLeastTaskRows, kTaskCells / layout.ticks);
  parallel_ranges(rows.size(), grain, threads, [&](std::size_t begin, std::size_t end) {
    if (layout.is_dense()) {
      predictions.write_rows({&series[begin], end - begin},
                             {&base[begin * width], (end - begin) * width});
    }
    RowSpreader spreader(spreads ? width : 0, layout.sources.has_time);
    for (std::size_t row = begin; row < end; ++row) {
      take_points(*this, row, points[row], layout, predictions);
      if (spreads) spreader.spread(*this, row);
    }
  });
  if (spreads && layout.sources.looks_beside) compare_panels(*this, layout);
}

std::ptrdiff_t Sheet::way_beside(std::size_t place, std::size_t at, const Layout& layout) const {
  const std::optional<std::uint64_t> other = layout.panel_beside(panels[place], at);
  if (!other) return 0;
  // A sheet that has it for the sake of this panel has all between the two.
  const std::size_t own = place + (*other - panels[place]);
  if (own >= panels.size() || panels[own] != *other) return 0;
  return static_cast<std::ptrdiff_t>((own - place) * layout.panel_cells());
}

}  // namespace tenfill
