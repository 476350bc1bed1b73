// Ids and lengths of time that a user gives one at a time, as on the command line.

#include <algorithm>
#include <array>

#include "data/next_times.hpp"
#include "data/spellings.hpp"
#include "data/time_order.hpp"
#include "io/digits.hpp"
#include "io/ids.hpp"
#include "io/settle_schema.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

std::vector<std::string> trained_labels(const Mode& mode) {
  std::vector<std::string> trained;
  for (std::size_t id = 0; id < mode.labels.size(); ++id) {
    if (mode.is_trained(id)) trained.push_back(mode.labels[id]);
  }
  return trained;
}

std::string latest_label(const Model& model, std::size_t mode) {
  const Mode& own = model.modes[mode];
  const std::vector<std::string> trained = trained_labels(own);
  const TimeKeys keys = time_keys(trained);
  if (!keys || trained.empty()) {
    throw InputError(fmt::format(
        "the ids of {}, such as {} and {}, have no order in time, so none is the latest; name one",
        model.schema.name(mode), excerpt(own.labels.front()), excerpt(own.labels.back())));
  }
  // Of times that a double cannot tell apart, the last label is the latest.
  return trained[keys->rend() - std::max_element(keys->rbegin(), keys->rend()) - 1];
}

std::string next_label(const Model& model, std::size_t mode) {
  if (!model.timeline || model.timeline->mode != mode) {
    throw InputError(fmt::format("{} is not the time of a model that forecasts, so no id is the next",
                                 model.schema.name(mode)));
  }
  return next_times(*model.timeline, model.modes[mode], 1).front();
}

}  // namespace

std::string parse_id(std::string_view text, std::size_t mode, const Schema& like) try {
  if (trim(text).empty() && like.ids != Ids::kText) throw Fault("an id is empty");
  const ReadOptions options = {.like = like};
  std::vector<ColumnSample> columns(std::max(mode + 1, like.id_names.size()));
  columns[mode].texts.emplace_back(trim(text));
  const IdRules rules(options, settle_schema(columns, options, std::nullopt), mode);
  IdCollector collector(rules);
  std::uint32_t number = 0;
  collector.add(trim(text), {}, number);
  collector.table().flush();
  return to_labels(collector.table(), rules, {}).labels.front();
} catch (const Fault& fault) {
  throw InputError(fault.what());
}

std::string label_for(const Model& model, std::size_t mode, std::string_view text) {
  const std::vector<std::string>& labels = model.modes.at(mode).labels;
  if (std::ranges::find(labels, text) != labels.end()) return std::string(text);
  if (text == "latest") return latest_label(model, mode);
  if (text == "next") return next_label(model, mode);
  const std::string label = parse_id(text, mode, model.schema);
  const std::uint32_t place = find_ids({label}, labels, model.schema.ids).front();
  return place != kUnknownRow ? labels[place] : label;
}

std::optional<std::vector<std::string>> labels_for_each(const Model& model, std::size_t mode, std::string_view text) {
  const Mode& own = model.modes.at(mode);
  if (text != "each" || std::ranges::count(own.labels, text) > 0) return std::nullopt;
  return trained_labels(own);
}

std::string note_on_spellings(const Model& model, const Labels& labels) {
  std::size_t count = 0;
  std::string example;
  for (std::size_t mode = 0; mode < std::min(labels.size(), model.modes.size()); ++mode) {
    const std::vector<std::string>& known = model.modes[mode].labels;
    const std::vector<std::uint32_t> places = find_ids(labels[mode], known, model.schema.ids);
    for (std::size_t n = 0; n < places.size(); ++n) {
      if (places[n] == kUnknownRow || known[places[n]] == labels[mode][n]) continue;
      if (count++ == 0)
        example =
            fmt::format("{:.40} is taken as the model's {:.40}", labels[mode][n], known[places[n]]);
    }
  }
  return count > 1 ? fmt::format("{}, and {} more ids match by their value", example, count - 1)
                   : example;
}

std::int64_t parse_duration(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, std::int64_t>>(
      {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", kDaySeconds}, {"w", 7 * kDaySeconds}});
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::int64_t count = 0;
  if (read_number(text.substr(0, digits), count) != std::errc{}) count = 0;
  for (const auto& [unit, seconds] : kUnits) {
    if (text.substr(digits) == unit && count > 0 && count <= kMaxBinSeconds / seconds)
      return count * seconds;
  }
  throw InputError("expected a whole number and s, m, h, d or w, as in 15m");
}

}  // namespace tenfill
