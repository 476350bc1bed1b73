#pragma once

// How the evidence on a cell is read from a sheet: some panels, one below the other, with a row for
// each series and a column for each tick. Like proposals.hpp, it serves the CPU and CUDA alike.

#include "proposals.hpp"

namespace tenfill {

/// A direction, as a way to cut row-major panels into columns: a column has `rows` cells that are
/// `step` apart.
struct Unfolding {
  std::size_t rows, step;

  constexpr std::size_t first_cell(std::size_t column) const {
    return column / step * step * rows + column % step;
  }

  constexpr std::size_t column_of(std::size_t cell) const {
    return cell / (step * rows) * step + cell % step;
  }
};

/// The sums of a Fibre, with nothing left out.
struct FibreSums {
  float count = 0, residuals = 0, sizes = 0;
};

/// In the order of Side::faded.
struct alignas(64) FadedSums : std::array<float, kFadedKinds * kPaces> {};

/// Faded sums are taken over a fixed stretch of a series' points, and a margin beyond which too
/// little is left to matter. So their cost and their rounding do not depend on what else is asked.
inline constexpr std::size_t kStretch = 1024;
inline constexpr std::size_t kStretchMargin = 256;

/// The pace at which the residuals beside a cell give a guess at its own.
inline constexpr std::size_t kPaceOfGuesses = 1;

/// The numbers that a direction estimates, as in Crossing.
enum Field : std::uint8_t { kResidualField, kValueField, kSurpriseField, kFields };

/// The fields that a direction estimates are the first so many.
constexpr std::size_t count_fields(const Sources& sources, std::size_t direction) {
  return sources.has_time && direction < sources.across_series ? kFields : kSurpriseField;
}

struct SheetRow {
  std::size_t begin, end;  ///< Of its observed points.
  FibreSums sums;
};

/// The arrays of a sheet, wherever they are.
struct SheetView {
  struct Crossed {
    Unfolding unfolding;
    const FibreSums* columns;
    std::array<const float*, kFields> estimates;
  };

  Sources sources;
  std::size_t ticks, period;

  // For each observed point.
  const std::uint32_t* point_ticks;
  const float* values;
  const float* residuals;

  // For each cell, if there is a direction. A missing one has a guess from its neighbours in time.
  const float* missing;
  std::array<const float*, kFields> fields;
  std::array<Crossed, kMostDirections> crossed;
};

/// Where a cell lies among the points of its row.
struct PlaceInRow {
  SheetRow row;
  std::size_t first_cell;  ///< Of the row.
  std::uint32_t tick;
  std::size_t next;  ///< The first point that is not before it.
  bool is_observed;

  constexpr std::size_t cell() const { return first_cell + tick; }
  constexpr bool has(std::size_t point) const { return point - row.begin < row.end - row.begin; }

  /// The nearest point before it, or after it, if the row has that.
  constexpr std::size_t neighbour(std::size_t side) const {
    return side == 0 ? next - 1 : next + (is_observed ? 1 : 0);
  }
};

/// A panel beside that of a cell.
struct PanelBeside {
  float likeness;
  std::ptrdiff_t way;  ///< To it, in cells; 0 if there is none.
};

/// The faded sums of the points from `first` on, over those before them and over those after.
struct FadedPoints {
  std::array<const FadedSums*, 2> sides;
  std::size_t first;
};

namespace gathering {

template <std::size_t Which>
constexpr void side(const SheetView& sheet, const PlaceInRow& place, const FadedPoints& faded,
                    Evidence& evidence, std::size_t n) {
  Side& to = evidence.sides[Which];
  const auto distance = [&](std::uint32_t from, std::size_t point) {
    const std::uint32_t tick = sheet.point_ticks[point];
    return static_cast<float>(Which == 0 ? from - tick : tick - from);
  };
  const std::size_t point = place.neighbour(Which);
  if (!place.has(point)) {
    // What an earlier cell left in the other lanes fades to nothing over this distance.
    to.distance[n] = kNoNeighbour;
    to.slope[n] = 0;
    return;
  }
  const float value = sheet.values[point];
  const std::uint32_t tick = sheet.point_ticks[point];
  const std::size_t beyond = Which == 0 ? point - 1 : point + 1;
  to.distance[n] = distance(place.tick, point);
  to.value[n] = value;
  to.residual[n] = sheet.residuals[point];
  to.slope[n] = place.has(beyond) ? (value - sheet.values[beyond]) / distance(tick, beyond) : 0;
  const FadedSums& sums = faded.sides[Which][point - faded.first];
  for (std::size_t at = 0; at < sums.size(); ++at) to.faded[at][n] = sums[at];
  for (std::size_t direction = 0; direction < sheet.sources.across_series; ++direction) {
    evidence.crossings[direction].leftovers[Which][n] =
        value - sheet.crossed[direction].estimates[kValueField][place.first_cell + tick];
  }
}

constexpr void other_days(const SheetView& sheet, const PlaceInRow& place, OtherDays& to,
                          std::size_t n) {
  const auto both_ways = [&](const float* field, std::size_t days, float beyond) {
    const std::size_t lag = days * sheet.period;
    return (place.tick >= lag ? field[place.cell() - lag] : beyond) +
           (place.tick + lag < sheet.ticks ? field[place.cell() + lag] : beyond);
  };
  for (std::size_t at = 0; at < OtherDays::kLags; ++at)
    to.surprises[at][n] = both_ways(sheet.fields[kSurpriseField], OtherDays::lag(at), 0);
  to.residuals[n] = both_ways(sheet.fields[kResidualField], 1, 0);
  to.missing[n] = both_ways(sheet.missing, 1, 1);
}

constexpr void beside(const SheetView& sheet, const PlaceInRow& place, const PanelBeside& panel,
                      Beside& to, std::size_t n) {
  const std::size_t cell = place.cell() + panel.way;
  to.likeness[n] = panel.likeness;
  to.missing[n] = panel.way != 0 ? sheet.missing[cell] : 1;
  to.value[n] = sheet.fields[kValueField][cell];
  to.residual[n] = sheet.fields[kResidualField][cell];
  to.surprise[n] = sheet.fields[kSurpriseField][cell];
}

constexpr void fibres(const SheetView& sheet, const PlaceInRow& place, Evidence& evidence,
                      std::size_t n) {
  const float own = place.is_observed ? sheet.residuals[place.next] : 0;
  const auto set_fibre = [&](const FibreSums& sums, Fibre& fibre) {
    fibre.count[n] = sums.count - (place.is_observed ? 1.0F : 0.0F);
    fibre.residuals[n] = sums.residuals - own;
    fibre.sizes[n] = sums.sizes - magnitude(own);
  };
  set_fibre(place.row.sums, evidence.series);
  for (std::size_t direction = 0; direction < sheet.sources.directions; ++direction) {
    const SheetView::Crossed& crossed = sheet.crossed[direction];
    Crossing& to = evidence.crossings[direction];
    set_fibre(crossed.columns[crossed.unfolding.column_of(place.cell())], to.column);
    to.residual[n] = crossed.estimates[kResidualField][place.cell()];
    to.value[n] = crossed.estimates[kValueField][place.cell()];
    if (count_fields(sheet.sources, direction) == kFields)
      to.surprise[n] = crossed.estimates[kSurpriseField][place.cell()];
  }
}

}  // namespace gathering

/// Sets lane n of all but the base. An observed cell is left out of its own evidence. `panels` are
/// in the order of Evidence::beside.
constexpr void gather_evidence(const SheetView& sheet, const PlaceInRow& place,
                               const FadedPoints& faded, const PanelBeside* panels,
                               Evidence& evidence, std::size_t n) {
  if (sheet.sources.has_time) {
    gathering::side<0>(sheet, place, faded, evidence, n);
    gathering::side<1>(sheet, place, faded, evidence, n);
  }
  if (sheet.sources.has_days) gathering::other_days(sheet, place, evidence.other_days, n);
  for (std::size_t at = 0; sheet.sources.looks_beside && at < evidence.beside.size(); ++at)
    gathering::beside(sheet, place, panels[at], evidence.beside[at], n);
  gathering::fibres(sheet, place, evidence, n);
}

}  // namespace tenfill
