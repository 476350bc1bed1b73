#pragma once

#include <cstdint>
#include <vector>

#include "correction/batch.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// Cells whose values are known but were not looked at, with the proposals for them, to learn a
/// gate from.
struct Examples {
  struct Answer {
    float residual;         ///< What the correction should have been.
    float size;             ///< Of the proposals.
    std::uint8_t group;     ///< Cells that are near each other in a series share it.
    float lowest, highest;  ///< The corrections that would stay within the range of its series.
    float base;             ///< NaN if an offset has moved the 0 of the data.
    float low_level;
  };

  static constexpr std::size_t kGroups = 5;

  GateShape shape;
  Buffer<float>
      rows;  ///< For each cell, its inputs and then its proposals, both padded with zeros.
  std::vector<Answer> answers;

  std::size_t padded_inputs() const { return round_up(shape.inputs, 8); }

  /// With room for the gate's last output.
  std::size_t padded_proposals() const { return round_up(shape.proposals + 1, 16); }

  std::size_t width() const { return padded_inputs() + padded_proposals(); }
  std::size_t size() const { return answers.size(); }
  const float* inputs(std::size_t n) const { return &rows[n * width()]; }
  const float* proposals(std::size_t n) const { return inputs(n) + padded_inputs(); }

  void resize(std::size_t count) {
    rows.resize(count * width());
    answers.resize(count);
  }

  /// Takes a cell of a batch, whose query's payload is the place for it. `value` is the true one,
  /// in the data's units, and `stretch` is the same for cells that are near each other.
  void take(const Batch& batch, std::size_t cell, float value, std::uint64_t stretch) {
    const auto& [key, query, level, base, observed, range, widening] = batch.cells[cell];
    float* row = &rows[query.payload * width()];
    const auto of_cell = [&](const Lanes& lanes) { return lanes[cell]; };
    std::fill_n(row, width(), 0.0F);
    std::ranges::transform(batch.inputs, row, of_cell);
    std::ranges::transform(batch.proposals, row + padded_inputs(), of_cell);
    answers[query.payload] = {static_cast<float>(level.to_view(value) - base),
                              size_of(batch, cell),
                              static_cast<std::uint8_t>(stretch % kGroups),
                              range.lowest - base,
                              range.highest - base,
                              level.offset == 0 ? base : NAN,
                              range.low_level};
  }
};

/// The first has the shape of all.
inline Examples joined(std::vector<Examples> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  Examples all = {parts.front().shape};
  std::size_t count = 0;
  for (const Examples& part : parts) count += part.size();
  all.rows.reserve(count * all.width());
  for (Examples& part : parts) {
    all.rows.insert(all.rows.end(), part.rows.begin(), part.rows.end());
    all.answers.insert(all.answers.end(), part.answers.begin(), part.answers.end());
    part = {};
  }
  return all;
}

}  // namespace tenfill
