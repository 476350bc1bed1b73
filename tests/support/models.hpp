#pragma once

#include <string>
#include <utility>

#include "model/modes.hpp"
#include "model/view.hpp"

namespace tenfill {

inline Model plain_of(const Labels& labels, Factors factors, const Schema& schema = {}) {
  return make_model(labels, schema, {{plain_view(labels.size()), std::move(factors)}});
}

inline Factors& factors_of(Model& model) { return model.members.at(0).factors; }
inline const Factors& factors_of(const Model& model) { return model.members.at(0).factors; }

}  // namespace tenfill
