#include "data/spellings.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>

#include "data/deal.hpp"
#include "data/decimal.hpp"
#include "data/time_order.hpp"

namespace tenfill {
namespace {

/// One text for all spellings of a number, or of a date in a mode of dates. Empty for a name.
std::vector<std::string> values_of(const std::vector<std::string>& labels) {
  std::vector<std::string> values(labels.size());
  const TimeKeys seconds = seconds_of_dates(labels);
  for (std::size_t n = 0; n < labels.size(); ++n) {
    if (seconds) {
      values[n] = fmt::format("{} s", (*seconds)[n]);
    } else if (const std::optional<Decimal> number = parse_numeric_id(labels[n])) {
      values[n] = canonical_spelling(*number);
    }
  }
  return values;
}

}  // namespace

const PlacesOfLabels& IdFinder::by_spelling() const {
  return by_spelling_.get([&] { return places_of(known_); });
}

std::vector<std::uint32_t> IdFinder::operator()(const std::vector<std::string>& labels) const {
  if (labels == known_) return match_ids(labels, known_);
  std::vector<std::uint32_t> places = match_ids(labels, by_spelling());
  if (ids_ == Ids::kText || is_known(places)) return places;

  const auto index_values = [&] {
    tsl::robin_map<std::string, std::uint32_t> owners;
    owners.reserve(known_.size());
    for (std::uint32_t place = 0; std::string& value : values_of(known_)) {
      if (auto [found, is_new] = owners.emplace(std::move(value), place++); !is_new)
        found.value() = kUnknownRow;
    }
    return owners;
  };
  const std::vector<std::string> values = values_of(labels);
  for (std::size_t n = 0; n < labels.size(); ++n) {
    if (places[n] != kUnknownRow || values[n].empty()) continue;
    const auto& owners = by_value_.get(index_values);
    if (const auto found = owners.find(values[n]); found != owners.end()) places[n] = found->second;
  }
  return places;
}

std::vector<std::uint32_t> find_ids(const std::vector<std::string>& labels,
                                    const std::vector<std::string>& known, Ids ids) {
  return IdFinder(known, ids)(labels);
}

IdMap find_labels(const Labels& labels, const Labels& known, Ids ids) {
  require_modes(labels.size(), known.size());
  IdMap map;
  for (std::size_t mode = 0; mode < labels.size(); ++mode)
    map.ids.push_back(find_ids(labels[mode], known[mode], ids));
  return map;
}

std::optional<std::pair<std::string, std::string>> find_twins(
    const std::vector<std::string>& labels) {
  std::optional<Decimal> before;
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const std::optional<Decimal> number = parse_numeric_id(labels[n]);
    if (!number) break;
    if (before && compare(*before, *number) == 0) return std::pair(labels[n - 1], labels[n]);
    before = number;
  }
  return std::nullopt;
}

std::string twins_refusal(const std::pair<std::string, std::string>& twins) {
  return fmt::format(
      "the ids {:.40} and {:.40} are one number; pass ⟦ids text⟧ to keep them apart, or "
      "⟦ids value⟧ to take them as one",
      twins.first, twins.second);
}

void respell(const Context& context, Tensor& tensor, const Labels& known,
             const std::vector<Ids>& rules) {
  require_modes(tensor.labels.size(), known.size());
  Labels spellings = tensor.labels;
  for (std::size_t mode = 0; mode < known.size(); ++mode) {
    const std::vector<std::uint32_t> places = find_ids(spellings[mode], known[mode], rules[mode]);
    for (std::size_t n = 0; n < places.size(); ++n) {
      if (places[n] != kUnknownRow) spellings[mode][n] = known[mode][places[n]];
    }
  }
  if (spellings == tensor.labels) return;
  Labels labels = spellings;
  for (std::vector<std::string>& ids : labels) {
    std::ranges::sort(ids, label_less);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
  }
  IdMap to_labels = match_labels(spellings, labels);
  relabel(tensor, std::move(labels), std::move(to_labels), context.threads);
  put_in_order(context, tensor);
}

}  // namespace tenfill
