#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/table_sample.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// What a header states: `sptensor`, the order, the sizes and the count; or ParTI's order and
/// sizes.
struct Declaration {
  std::size_t rows = 0;  ///< Of the header.
  std::vector<std::size_t> shape;
  std::size_t sizes_line = 0;
  std::optional<std::size_t> records;
  std::optional<std::size_t> first_id;  ///< 0 or 1, if a keyword says it.
};

/// Nothing if the rows begin with no such header. Throws LineFault.
std::optional<Declaration> read_declaration(std::span<const SampleRow> rows);

/// All ids of the shape. Unless it says, they count from 0 if any that is used is 0, and else from
/// 1. A mode that would be nearly all empty keeps only those in use, and is named in `cautions`.
/// Throws LineFault if the records do not fit.
Labels declared_labels(const Declaration& declaration, const Labels& used, std::size_t records,
                       std::vector<std::string>& cautions);

}  // namespace tenfill
