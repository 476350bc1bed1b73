#include "io/declaration.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "data/bins.hpp"
#include "data/labels.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"
#include "io/records.hpp"

namespace tenfill {
namespace {

/// The numbers of a row that has only whole numbers, whatever separates them; else none.
std::vector<std::size_t> counts_in(std::span<const SampleRow> rows, std::size_t row) {
  if (row >= rows.size()) return {};
  const std::string text = fmt::format("{}\n", fmt::join(rows[row].fields, " "));
  if (text.find('"') != std::string::npos) return {};
  Record record(kBlanks);
  record.read(text.data(), &text.back());
  std::vector<std::size_t> counts;
  for (const std::string_view word : record.fields()) {
    const std::optional<std::size_t> count = to_count(word);
    if (!count) return {};
    counts.push_back(*count);
  }
  return counts;
}

}  // namespace

std::optional<Declaration> read_declaration(std::span<const SampleRow> rows) {
  const bool sptensor = !rows.empty() && (rows[0].fields[0] == "sptensor" ||
                                          rows[0].fields[0].starts_with("sptensor "));
  const std::size_t first = sptensor ? 1 : 0;
  if (const auto order = counts_in(rows, 0);
      !sptensor && (order.size() != 1 || order[0] < 2 || order[0] != counts_in(rows, 1).size())) {
    return std::nullopt;
  }
  const auto expect = [&](std::size_t row, std::size_t count, std::string_view what) {
    std::vector<std::size_t> counts = counts_in(rows, row);
    if (counts.size() == count) return counts;
    throw LineFault(rows[std::min(row, rows.size() - 1)].line, fmt::format("expected {}", what));
  };
  const std::size_t modes = expect(first, 1, "the number of modes")[0];
  if (modes < 1 || modes > kMaxModes) {
    throw LineFault(rows[first].line,
                    fmt::format("the tensor has {} modes, not 1 to {}", modes, kMaxModes));
  }
  Declaration declaration = {.rows = sptensor ? 4U : 2U};
  declaration.shape = expect(first + 1, modes, fmt::format("the {} sizes", modes));
  declaration.sizes_line = rows[first + 1].line;
  if (!sptensor) return declaration;
  declaration.records = expect(3, 1, "the number of entries")[0];
  const std::string keywords = fmt::to_string(fmt::join(rows[0].fields, " "));
  if (keywords.find("indices-start-at-zero") != std::string::npos) declaration.first_id = 0;
  if (keywords.find("indices-start-at-one") != std::string::npos) declaration.first_id = 1;
  return declaration;
}

Labels declared_labels(const Declaration& declaration, const Labels& used, std::size_t records,
                       std::vector<std::string>& cautions) {
  if (records != declaration.records.value_or(records)) {
    throw LineFault(declaration.sizes_line + 1,
                    fmt::format("the header declares {} entries, and there are {}",
                                declaration.records.value_or(0), records));
  }
  const bool has_zero =
      std::ranges::any_of(used, [](const auto& ids) { return ids.front() == "0"; });
  if (has_zero && declaration.first_id == 1)
    throw LineFault(1, "the ids are said to start at one, and one of them is 0");
  const bool from_zero = has_zero || declaration.first_id == 0;
  Labels labels;
  for (std::size_t mode = 0; mode < used.size(); ++mode) {
    const std::size_t size = declaration.shape[mode];
    if (from_zero && used[mode].back() == std::to_string(size)) {
      throw LineFault(
          declaration.sizes_line,
          fmt::format("the ids count from 0, so the id {} is outside its declared size", size));
    }
    if (size <= used[mode].size() + most_empty_slices(used[mode].size())) {
      labels.push_back(numbered_labels(from_zero ? 0 : 1, size));
      continue;
    }
    labels.push_back(used[mode]);
    cautions.push_back(fmt::format("mode {} declares {} ids, and only the {} in use are kept",
                                   mode + 1, fmt::group_digits(size),
                                   fmt::group_digits(used[mode].size())));
  }
  return labels;
}

}  // namespace tenfill
