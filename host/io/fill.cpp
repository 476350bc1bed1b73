#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "data/spellings.hpp"
#include "io/fill_wide.hpp"
#include "io/labels_text.hpp"
#include "io/npy.hpp"
#include "io/output_kind.hpp"
#include "io/write_blocks.hpp"
#include "model/predictor.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { kCsv, kTsv, kTns, kNpy };

bool has_labels(Format format) { return format == Format::kCsv || format == Format::kTsv; }

char separator_of(Format format) {
  if (format == Format::kTsv) return '\t';
  return format == Format::kCsv ? ',' : ' ';
}

Format format_of(const fs::path& path) {
  const fs::path extension = path.extension() == ".gz" ? path.stem().extension() : path.extension();
  if (extension == ".npy") return Format::kNpy;
  if (extension == ".tsv") return Format::kTsv;
  return extension == ".tns" ? Format::kTns : Format::kCsv;
}

/// Counts the cells, and refuses a file that cannot fit even at four bytes each.
std::size_t count_fitting_cells(const std::vector<std::size_t>& shape, const fs::path& path) {
  const double cells = count_cells(shape);
  std::error_code error;
  const bool on_disk = path.extension() != ".gz" && !is_written_directly(path);
  const auto space = fs::space(fs::absolute(path, error).parent_path(), error);
  const double room = on_disk && !error ? static_cast<double>(space.available) : 0x1p55;
  if (cells * sizeof(float) > room) {
    throw InputError(
        fmt::format("{}: {:.0f} cells do not fit on the disk; fill a slice", path.string(), cells));
  }
  return static_cast<std::size_t>(cells);
}

/// A value that is kept, at the place of its cell among those of the slice, in row-major order.
struct KeptValue {
  std::size_t place;
  float value;
};

/// Those entries that lie in the slice, in order. `to_slice` maps their cells to it.
Buffer<KeptValue> values_within(const std::vector<std::size_t>& shape, const IdMap& to_slice,
                                std::span<const Entry> entries, const std::vector<Cell>& prefixes) {
  Buffer<KeptValue> values;
  values.reserve(entries.size());
  for (const Entry& entry : entries) {
    const Cell cell = cell_of(entry.index, shape.size(), prefixes);
    std::size_t place = 0;
    std::size_t mode = 0;
    for (; mode < shape.size() && to_slice.ids[mode][cell[mode]] != kUnknownRow; ++mode)
      place = place * shape[mode] + to_slice.ids[mode][cell[mode]];
    if (mode == shape.size()) values.push_back({place, entry.value});
  }
  if (!std::ranges::is_sorted(values, {}, &KeptValue::place))
    std::ranges::sort(values, {}, &KeptValue::place);
  // Two spellings may be of one id.
  values.erase(std::ranges::unique(values, {}, &KeptValue::place).begin(), values.end());
  return values;
}

/// By way of all the model's ids, since 3.10 is not the 3.1 of a slice if the model has both.
IdMap to_slice(const Model& model, Labels labels, const Labels& slice) {
  const IdMap to_model = find_labels(labels, model.labels(), model.schema.ids);
  for (std::size_t mode = 0; mode < labels.size(); ++mode) {
    for (std::size_t n = 0; n < labels[mode].size(); ++n) {
      if (const std::uint32_t id = to_model.ids[mode][n]; id != kUnknownRow)
        labels[mode][n] = model.modes[mode].labels[id];
    }
  }
  return match_labels(labels, slice);
}

void append_number(float number, std::string& bytes) {
  std::array<char, 32> text;
  bytes.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), number));
}

class CellWriter {
 public:
  CellWriter(const ReadyModel& ready, const Labels& slice, const Tensor& observed, Format format,
             std::optional<double> level, int threads)
      : schema_(ready.model().schema),
        shape_(sizes_of(slice)),
        format_(format),
        has_intervals_(level.has_value()),
        predictor_(ready, slice, threads) {
    const Model& model = ready.model();
    if (level) predictor_.set_level(*level);
    if (!observed.entries.empty()) {
      kept_ = values_within(shape_, to_slice(model, observed.labels, slice), observed.entries,
                            observed.prefixes);
      left_out_ = observed.entries.size() - kept_.size();
    }
    if (model.observations) add_stored(model, *model.observations, slice);
    for (const std::vector<std::string>& labels : slice) {
      ids_.push_back(has_labels(format) ? labels : numbered_labels(1, labels.size()));
      for (std::string& id : ids_.back()) id = csv_field(id) + separator_of(format);
    }
  }

  std::size_t observed() const { return kept_.size(); }
  std::size_t left_out() const { return left_out_; }

  std::size_t cells_at_once() const { return predictor_.cells_at_once(); }

  /// Call it for the cells at these places before any of them is written.
  void predict(std::size_t begin, std::size_t end) {
    first_missing_ = begin - kept_before(begin);
    predictions_.resize(end - kept_before(end) - first_missing_);
    intervals_.resize(has_intervals_ ? predictions_.size() : 0);
    const auto list_missing = [&](std::size_t first, std::span<Cell> cells) {
      // A kept value has its place, less its number, missing cells before it.
      const std::size_t skipped = first_missing_ + first;
      const KeptValue* next =
          kept_.data() +
          (std::ranges::partition_point(kept_,
                                        [&](const KeptValue& kept) {
                                          return kept.place - (&kept - kept_.data()) <= skipped;
                                        }) -
           kept_.begin());
      std::size_t place = skipped + (next - kept_.data());
      Cell cell = cell_at(place);
      for (std::size_t n = 0; n < cells.size(); ++place, advance(cell)) {
        if (next != kept_.data() + kept_.size() && next->place == place) {
          ++next;
        } else {
          cells[n++] = cell;
        }
      }
    };
    predictor_(list_missing, {predictions_, intervals_});
  }

  void write(std::size_t begin, std::size_t end, std::string& bytes) const {
    if (begin == 0) bytes = header();
    std::size_t next = kept_before(begin);
    Cell cell = cell_at(begin);
    for (std::size_t place = begin; place < end; ++place, advance(cell)) {
      const bool is_kept = next < kept_.size() && kept_[next].place == place;
      const std::size_t missing = place - next - first_missing_;
      const float value = is_kept ? kept_[next].value : predictions_[missing].value;
      append(cell, value, is_kept,
             has_intervals_ && !is_kept ? intervals_[missing] : Interval{value, value}, bytes);
      next += is_kept ? 1 : 0;
    }
  }

 private:
  /// Where both have a cell, the value that was given stays.
  void add_stored(const Model& model, const Observations& stored, const Labels& slice) {
    Buffer<KeptValue> values =
        values_within(shape_, match_labels(model.labels(), slice), stored.entries, stored.prefixes);
    if (kept_.empty()) {
      kept_ = std::move(values);
      return;
    }
    const Buffer<KeptValue> given = std::exchange(kept_, {});
    std::ranges::set_union(given, values, std::back_inserter(kept_), {}, &KeptValue::place,
                           &KeptValue::place);
  }

  std::size_t kept_before(std::size_t place) const {
    return std::ranges::lower_bound(kept_, place, {}, &KeptValue::place) - kept_.begin();
  }

  Cell cell_at(std::size_t place) const {
    Cell cell{};
    for (std::size_t mode = shape_.size(); mode-- > 0; place /= shape_[mode])
      cell[mode] = static_cast<std::uint32_t>(place % shape_[mode]);
    return cell;
  }

  void advance(Cell& cell) const {
    for (std::size_t mode = shape_.size(); mode-- > 0;) {
      if (++cell[mode] < shape_[mode]) return;
      cell[mode] = 0;
    }
  }

  std::string header() const {
    if (format_ == Format::kNpy) return encode_header("<f4", shape_);
    if (format_ == Format::kTns) return {};
    std::string text;
    for (std::size_t mode = 0; mode < shape_.size(); ++mode)
      text += csv_field(schema_.name(mode)) + separator_of(format_);
    const std::string& value = schema_.value_name;
    return text + (value.empty() ? "value" : csv_field(value)) + separator_of(format_) +
           (has_intervals_ ? fmt::format("observed{0}lower{0}upper\n", separator_of(format_))
                           : "observed\n");
  }

  void append(const Cell& cell, float value, bool is_observed, const Interval& interval,
              std::string& bytes) const {
    if (format_ == Format::kNpy) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
      return;
    }
    for (std::size_t mode = 0; mode < shape_.size(); ++mode) bytes += ids_[mode][cell[mode]];
    append_number(value, bytes);
    if (has_labels(format_)) (bytes += separator_of(format_)) += is_observed ? "true" : "false";
    if (has_intervals_) {
      append_number(interval.lower, bytes += separator_of(format_));
      append_number(interval.upper, bytes += separator_of(format_));
    }
    bytes += '\n';
  }

  Schema schema_;
  std::vector<std::size_t> shape_;
  Format format_;
  bool has_intervals_;
  Predictor predictor_;
  Buffer<KeptValue> kept_;
  std::size_t left_out_ = 0;
  Buffer<Prediction> predictions_;
  Buffer<Interval> intervals_;
  std::size_t first_missing_ = 0;  ///< The missing cells before the first of those predicted.
  Labels ids_;                     ///< As they are written, each with its separator.
};

/// An earlier output has no gap, and only series and times that are the model's.
bool is_filled_wide_table(const Model& model, const fs::path& path) try {
  const WideText none;
  const WideText& text = model.observations ? model.observations->wide_text : none;
  const Tensor table = read_tensor(path, {.missing = MissingMarks(text.missing),
                                          .decimal_mark = text.decimal_mark,
                                          .like = model.schema,
                                          .is_signed = true,
                                          .is_wide = true});
  return table.missing == 0 && std::ranges::all_of(match_labels(table.labels, model.labels()).ids,
                                                   [](const auto& ids) { return is_known(ids); });
} catch (const InputError&) {
  return false;
}

/// Throws InputError if the name promises another format, or is that of other data.
void check_target(const Model& model, const fs::path& path, Format format) {
  const FileKind numbered = format == Format::kNpy ? FileKind::kArray : FileKind::kEntries;
  const FileKind kind = has_labels(format) ? FileKind::kTable : numbered;
  require_fitting_name(path, kind);
  if (!would_replace_a_file(path)) return;
  if (model.schema.is_wide() && has_labels(format) && is_filled_wide_table(model, path)) return;
  check_output_kind(path, kind);
  // An array or a .tns has no header by which to know it, but `fill` leaves its labels beside it.
  if (std::error_code absent; !has_labels(format) && !exists(labels_beside(path), absent)) {
    throw InputError(
        fmt::format("{}: this has no labels beside it, as an earlier output would, so it is not "
                    "replaced; choose another name, or remove it",
                    path.string()));
  }
}

}  // namespace

fs::path labels_file_for(const fs::path& path) {
  return has_labels(format_of(path)) ? "" : labels_beside(path);
}

FillReport fill(const ReadyModel& ready, const Labels& slice, const Tensor& observed,
                const fs::path& path, int threads, std::optional<double> level) {
  const Model& model = ready.model();
  const Format format = format_of(path);
  const bool gzipped = path.extension() == ".gz";
  if (level && !has_labels(format))
    throw InputError(path.string() +
                     ": this format has no room for intervals; name a .csv or a .tsv");
  check_target(model, path, format);
  require_modes(slice.size(), model.modes.size());
  const std::size_t cells = count_fitting_cells(sizes_of(slice), path);
  if (model.schema.is_wide() && has_labels(format) && !level) {
    OutputFile file = OutputFile::replacing(path);
    const FillReport report =
        fill_wide(ready, slice, observed, separator_of(format), file, gzipped, threads);
    file.commit();
    return report;
  }
  CellWriter writer(ready, slice, observed, format, level, threads);
  OutputFile file = OutputFile::replacing(path);
  for (std::size_t first = 0; first < cells; first += writer.cells_at_once()) {
    const std::size_t count = std::min(writer.cells_at_once(), cells - first);
    writer.predict(first, first + count);
    write_blocks(file, gzipped, count, threads,
                 [&](std::size_t begin, std::size_t end, std::string& bytes) {
                   writer.write(first + begin, first + end, bytes);
                 });
  }
  const fs::path labels_file =
      has_labels(format)
          ? ""
          : write_labels_beside(path, model.schema, slice, format == Format::kTns ? 1 : 0);
  file.commit();
  return {cells, writer.observed(), writer.left_out(), labels_file};
}

}  // namespace tenfill
