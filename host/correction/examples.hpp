#pragma once

#include <cstdint>
#include <vector>

#include "proposals.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/buffer.hpp"

namespace tenfill {

/// Cells that a member never saw, with the proposals for them, to learn a gate from.
struct Examples {
  struct Answer {
    float residual;         ///< What the correction should have been.
    float size;             ///< Of the proposals.
    std::uint8_t group;     ///< Cells that are near each other in a series share it.
    float lowest, highest;  ///< The corrections that would stay within the range of its series.
  };

  static constexpr std::size_t kGroups = 5;

  Sources sources;
  Buffer<float>
      rows;  ///< For each cell, its inputs and then its proposals, both padded with zeros.
  std::vector<Answer> answers;

  std::size_t padded_inputs() const { return round_up(sources.inputs(), 8); }

  /// With room for the gate's last output.
  std::size_t padded_proposals() const { return round_up(sources.proposals() + 1, 16); }

  std::size_t width() const { return padded_inputs() + padded_proposals(); }
  std::size_t size() const { return answers.size(); }
  const float* inputs(std::size_t n) const { return &rows[n * width()]; }
  const float* proposals(std::size_t n) const { return inputs(n) + padded_inputs(); }
};

/// The first has the sources of all.
inline Examples joined(std::vector<Examples> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  Examples all = {parts.front().sources};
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
