#pragma once

// The simplest way to weigh the proposals: one set of weights for all cells.

#include "correction/examples.hpp"

namespace tenfill {

/// Some examples, by their places in the list of all.
using ExamplePlaces = std::vector<std::uint32_t>;

/// Ridge regression of the residuals on the proposals, under the loss of the networks.
std::vector<float> fit_linear(const Examples& examples, const ExamplePlaces& places);

/// The correction of example `n`.
float weigh_linearly(const Examples& examples, std::size_t n, const std::vector<float>& weights);

/// For each example, its correction by one set of weights, which other examples chose.
std::vector<float> correct_linearly(const Examples& examples);

}  // namespace tenfill
