// Ids and lengths of time that a user gives one at a time, as on the command line.

#include <algorithm>
#include <array>

#include "data/spellings.hpp"
#include "io/digits.hpp"
#include "io/ids.hpp"
#include "io/settle_schema.hpp"
#include "model/ready_parts.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

std::string latest_label(const ReadyModel& ready, std::size_t mode) {
  if (const std::optional<std::string>& latest = ready.parts().vocabulary.latest(mode))
    return *latest;
  const std::vector<std::string>& labels = ready.model().modes[mode].labels;
  throw InputError(fmt::format(
      "the ids of {}, such as {} and {}, have no order in time, so none is the latest; name one",
      ready.model().schema.name(mode), excerpt(labels.front()), excerpt(labels.back())));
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

std::string label_for(const ReadyModel& ready, std::size_t mode, std::string_view text) {
  const Vocabulary& vocabulary = ready.parts().vocabulary;
  if (vocabulary.ids(mode).has(text)) return std::string(text);
  if (text == "latest") return latest_label(ready, mode);
  if (text == "next") return vocabulary.next(mode);
  const std::string label = parse_id(text, mode, ready.model().schema);
  const std::uint32_t place = vocabulary.ids(mode)({label}).front();
  return place != kUnknownRow ? ready.model().modes[mode].labels[place] : label;
}

std::optional<std::vector<std::string>> labels_for_each(const ReadyModel& ready, std::size_t mode,
                                                        std::string_view text) {
  if (text != "each" || ready.parts().vocabulary.ids(mode).has(text)) return std::nullopt;
  return trained_labels(ready.model().modes[mode]);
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
