#include "io/schema_arrays.hpp"

#include <algorithm>
#include <utility>

#include "data/labels.hpp"
#include "io/table_format.hpp"
#include "io/unicode.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

void write_flag(std::string_view name, bool is_set, ModelWriter& file) {
  if (is_set) file.add_one(name, std::uint8_t{1});
}

bool read_flag(const ModelReader& file, std::string_view name) {
  return file.read_one<std::uint8_t>(name).value_or(0) != 0;
}

void require_undamaged(bool is_sound, std::string_view name) {
  if (!is_sound) throw Fault(fmt::format("the array {} is damaged", name));
}

}  // namespace

void write_schema(const Schema& schema, bool is_version_1, ModelWriter& file) {
  std::vector<std::string> columns = schema.id_names;
  columns.push_back(schema.value_name);
  if (std::ranges::count(columns, "") < std::ssize(columns))
    file.add("columns", {columns.size()}, columns);
  if (schema.bin_seconds != 0)
    file.add_one("bin_seconds", static_cast<std::uint64_t>(schema.bin_seconds));
  if (schema.dates != DateOrder::kAuto) file.add_one("dates", name_of(schema.dates));
  if (is_version_1) return;
  write_flag("signed_values", schema.is_signed, file);
  if (schema.time_mode) file.add_one("time_mode", std::uint64_t{*schema.time_mode});
  write_flag("timeless", schema.is_timeless, file);
  if (!schema.zone.empty()) file.add_one("zone", schema.zone);
  write_flag("local_days", schema.has_local_days, file);
  if (schema.ids != Ids::kAuto) file.add_one("id_rule", name_of(schema.ids));
  if (schema.merge != Merge::kMean) file.add_one("merge", name_of(schema.merge));
  if (schema.is_wide()) write_texts("wide_columns", schema.wide_columns, file);
}

Schema read_schema(const ModelReader& file, const Labels& labels) {
  const std::size_t modes = labels.size();
  std::vector<std::string> columns(modes + 1);
  if (file.has("columns")) columns = file.read<std::string>("columns", 1).items;
  if (columns.size() != modes + 1)
    throw Fault(fmt::format("the array columns has not {} names", modes + 1));
  const std::uint64_t bin_seconds = file.read_one<std::uint64_t>("bin_seconds").value_or(0);
  if (bin_seconds > kMaxBinSeconds) throw Fault("the array bin_seconds is out of range");
  Schema schema = {.id_names = {columns.begin(), columns.end() - 1},
                   .value_name = columns.back(),
                   .bin_seconds = static_cast<std::int64_t>(bin_seconds),
                   .dates = file.read_choice<DateOrder>("dates").value_or(DateOrder::kAuto),
                   .is_signed = read_flag(file, "signed_values"),
                   .time_mode = file.read_one<std::uint64_t>("time_mode"),
                   .is_timeless = read_flag(file, "timeless"),
                   .zone = file.read_one<std::string>("zone").value_or(""),
                   .has_local_days = read_flag(file, "local_days"),
                   .ids = file.read_choice<Ids>("id_rule").value_or(Ids::kAuto),
                   .merge = file.read_choice<Merge>("merge").value_or(Merge::kMean)};
  require_undamaged(schema.time_mode.value_or(0) < modes, "time_mode");
  if (!has_texts(file, "wide_columns")) return schema;
  schema.wide_columns = read_texts(file, "wide_columns");
  require_undamaged(
      modes == 2 && schema.time_mode == kWideTimeMode &&
          std::ranges::count(match_ids(labels[kSeriesMode], schema.wide_columns), kUnknownRow) == 0,
      "wide_columns");
  return schema;
}

void write_wide_text(const WideText& text, ModelWriter& file) {
  if (text.bytes.empty()) return;
  file.add_bytes("wide_text", {text.bytes.data(), text.bytes.size()});
  file.add_one("wide_time", text.time);
  file.add("wide_missing", {text.missing.size()}, text.missing);
  file.add_one("wide_decimal_mark", static_cast<std::uint8_t>(text.decimal_mark));
  write_flag("wide_header", text.has_header, file);
}

WideText read_wide_text(const ModelReader& file) {
  if (!file.has("wide_text")) return {};
  WideText text = {
      .time = file.read<std::string>("wide_time", 0).items[0],
      .missing = file.read<std::string>("wide_missing", 1).items,
      .decimal_mark = static_cast<char>(file.read<std::uint8_t>("wide_decimal_mark", 0).items[0]),
      .has_header = read_flag(file, "wide_header")};
  require_undamaged(text.decimal_mark == 0 || text.decimal_mark == '.' || text.decimal_mark == ',',
                    "wide_decimal_mark");
  const std::vector<std::uint8_t> bytes = file.read<std::uint8_t>("wide_text", 1).items;
  append(text.bytes, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return text;
}

bool pads_too_much(const std::vector<std::string>& texts) {
  constexpr std::size_t kNoWaste = 1 << 20;  // Characters.
  constexpr std::size_t kMostPadding = 8;
  std::size_t longest = 0;
  std::size_t all = 0;
  for (const std::string& text : texts) {
    longest = std::max(longest, text.size());
    all += text.size();
  }
  return longest * texts.size() > std::max(kNoWaste, kMostPadding * all);
}

void write_texts(const std::string& name, const std::vector<std::string>& texts,
                 ModelWriter& file) {
  if (!pads_too_much(texts)) {
    file.add(name, {texts.size()}, texts);
    return;
  }
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint64_t> ends;
  ends.reserve(texts.size());
  for (const std::string& text : texts) {
    if (!is_utf8(text))
      throw Fault(fmt::format("the array {} holds text that is not Unicode", name));
    bytes.insert(bytes.end(), text.begin(), text.end());
    ends.push_back(bytes.size());
  }
  file.add(name + "_utf8", {bytes.size()}, bytes);
  file.add(name + "_ends", {ends.size()}, ends);
}

bool has_texts(const ModelReader& file, const std::string& name) {
  return file.has(name) || file.has(name + "_utf8");
}

std::vector<std::string> read_texts(const ModelReader& file, const std::string& name) {
  if (!file.has(name + "_utf8")) return file.read<std::string>(name, 1).items;
  const std::vector<std::uint8_t> bytes = file.read<std::uint8_t>(name + "_utf8", 1).items;
  std::vector<std::string> texts;
  std::uint64_t begin = 0;
  for (const std::uint64_t end : file.read<std::uint64_t>(name + "_ends", 1).items) {
    require_undamaged(begin <= end && end <= bytes.size(), name + "_ends");
    texts.emplace_back(bytes.data() + std::exchange(begin, end), bytes.data() + end);
    require_undamaged(is_utf8(texts.back()), name + "_utf8");
  }
  return texts;
}

}  // namespace tenfill
