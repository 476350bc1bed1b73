#pragma once

// Puts a Model together, and derives what it keeps of its modes.

#include "tenfill/model.hpp"

namespace tenfill {

std::vector<std::size_t> sizes_of(const std::vector<Mode>& modes);

/// A model without bounds or observations. Its members must fit the labels.
Model make_model(Labels labels, const Schema& schema, std::vector<Member> members);

/// Sets the counts of the modes from those of the first member's rows.
void count_ids(Model& model);

}  // namespace tenfill
