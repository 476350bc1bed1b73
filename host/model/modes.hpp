#pragma once

// Puts a Model together, and derives what it keeps of its modes.

#include "data/series.hpp"
#include "runtime/context.hpp"
#include "tenfill/model.hpp"

namespace tenfill {

std::vector<std::size_t> sizes_of(const std::vector<Mode>& modes);

/// How its series are numbered: as its correction needs them, if it has one.
SeriesKeys keys_of(const Model& model, const Timeline& order);

/// A model without bounds or observations. Its members must fit the labels.
Model make_model(Labels labels, const Schema& schema, std::vector<Member> members);

/// Sets the counts of the modes from those of the first member's rows, which do not show those of a
/// time that it folds.
void count_ids(Model& model);

/// Sets them all. `trained` are the entries that trained that member.
void count_ids(const Context& context, const TensorPart& trained, Model& model);

}  // namespace tenfill
