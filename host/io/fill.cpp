#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "data/canonical.hpp"
#include "io/labels_text.hpp"
#include "io/npy.hpp"
#include "io/write_blocks.hpp"
#include "model/predictor.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/error.hpp"
#include "tenfill/io.hpp"
#include "tenfill/text.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

enum class Format : std::uint8_t { kCsv, kTns, kNpy };

Format format_of(const fs::path& path) {
  const fs::path extension = path.extension() == ".gz" ? path.stem().extension() : path.extension();
  if (extension == ".npy") return Format::kNpy;
  return extension == ".tns" ? Format::kTns : Format::kCsv;
}

/// Counts the cells, and refuses a file that cannot fit even at four bytes each.
std::size_t count_cells(const Shape& shape, const fs::path& path) {
  double cells = 1;
  for (const std::size_t size : shape) cells *= static_cast<double>(size);
  std::error_code error;
  const bool on_disk = path.extension() != ".gz" && !path.string().starts_with("/dev/");
  const auto space = fs::space(fs::absolute(path, error).parent_path(), error);
  const double room = on_disk && !error ? static_cast<double>(space.available) : 0x1p55;
  if (cells * sizeof(float) > room) {
    throw InputError(
        fmt::format("{}: {:.0f} cells do not fit on the disk; fill a slice", path.string(), cells));
  }
  return static_cast<std::size_t>(cells);
}

/// The observed entries that lie in the slice, in its indices and its order.
Tensor entries_within(const Labels& slice, const Tensor& observed, int threads) {
  const RowMap to_slice = match_labels(observed.labels, slice);
  Tensor within{slice};
  for (const Entry& entry : observed.entries) {
    if (const Index index = to_slice(entry.index); is_known(index))
      within.entries.push_back({index, entry.value});
  }
  sort_and_merge(within, threads);
  return within;
}

class CellWriter {
 public:
  CellWriter(const Model& model, const Labels& slice, const Tensor& observed, Format format,
             int threads)
      : schema_(model.schema),
        shape_(shape_of(slice)),
        format_(format),
        predictor_(model, match_labels(slice, model.labels)),
        observed_(entries_within(slice, observed, threads).entries) {
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      ids_[mode] = format == Format::kCsv ? slice[mode] : numbered_labels(1, shape_[mode]);
      for (std::string& id : ids_[mode]) id = csv_field(id) + (format == Format::kCsv ? ',' : ' ');
    }
  }

  std::size_t observed() const { return observed_.size(); }

  void write(std::size_t begin, std::size_t end, std::string& bytes) const {
    if (begin == 0) bytes = header();
    Index cell = {static_cast<std::uint32_t>(begin / shape_[2] / shape_[1]),
                  static_cast<std::uint32_t>(begin / shape_[2] % shape_[1]),
                  static_cast<std::uint32_t>(begin % shape_[2])};
    auto next = std::ranges::lower_bound(observed_, cell, {}, &Entry::index);
    for (std::size_t n = begin; n < end; ++n) {
      const bool is_observed = next != observed_.end() && next->index == cell;
      append(cell, is_observed ? (next++)->value : predictor_(cell).value, is_observed, bytes);
      for (const std::size_t mode : {2, 1, 0}) {
        if (++cell[mode] < shape_[mode]) break;
        cell[mode] = 0;
      }
    }
  }

 private:
  std::string header() const {
    if (format_ == Format::kNpy) return encode_header("<f4", {shape_.begin(), shape_.end()});
    if (format_ == Format::kTns) return {};
    const std::string& value = schema_.columns[kAxes];
    return fmt::format("{},{},{},{},observed\n", csv_field(schema_.name(0)),
                       csv_field(schema_.name(1)), csv_field(schema_.name(2)),
                       value.empty() ? "value" : csv_field(value));
  }

  void append(const Index& cell, float value, bool is_observed, std::string& bytes) const {
    if (format_ == Format::kNpy) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
      return;
    }
    std::array<char, 32> number;
    bytes.append(ids_[0][cell[0]]).append(ids_[1][cell[1]]).append(ids_[2][cell[2]]);
    bytes.append(number.data(), fmt::format_to(number.data(), FMT_COMPILE("{}"), value));
    if (format_ == Format::kCsv) bytes += is_observed ? ",true" : ",false";
    bytes += '\n';
  }

  const Schema& schema_;
  Shape shape_;
  Format format_;
  Predictor predictor_;
  Buffer<Entry> observed_;
  Labels ids_;  ///< As they are written, each with its separator.
};

}  // namespace

fs::path labels_file_for(const fs::path& path) {
  return format_of(path) == Format::kCsv ? "" : labels_beside(path);
}

FillReport fill(const Model& model, const Labels& slice, const Tensor& observed,
                const fs::path& path, int threads) {
  const Format format = format_of(path);
  const std::size_t cells = count_cells(shape_of(slice), path);
  const CellWriter writer(model, slice, observed, format, threads);
  OutputFile file = OutputFile::replacing(path);
  write_blocks(file, path.extension() == ".gz", cells, threads,
               [&](std::size_t begin, std::size_t end, std::string& bytes) {
                 writer.write(begin, end, bytes);
               });
  const fs::path labels_file = labels_file_for(path);
  if (!labels_file.empty())
    write_file(labels_text(model, slice, format == Format::kTns ? 1 : 0), labels_file);
  file.commit();
  return {cells, writer.observed(), labels_file};
}

}  // namespace tenfill
