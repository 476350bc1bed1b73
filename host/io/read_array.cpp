#include "io/read_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "data/labels.hpp"
#include "io/digits.hpp"
#include "io/model_archive.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/error.hpp"
#include "tenfill/limits.hpp"

namespace tenfill {
namespace {

using Read = ZipReader::Read;

/// A multiple of every item's size, and longer than any header of a plain array.
constexpr std::size_t kBlockBytes = std::size_t{1} << 17;

/// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return (bits >> 15) != 0 ? -size : size;
  }
};

struct ItemType {
  std::string_view code;
  std::size_t bytes;
  void (*decode)(const char* items, std::span<double> values);
};

template <class T>
constexpr ItemType item_type(std::string_view code) {
  return {code, sizeof(T), [](const char* items, std::span<double> values) {
            for (double& value : values) {
              T item;
              std::memcpy(&item, std::exchange(items, items + sizeof(T)), sizeof(T));
              value = static_cast<double>(item);
            }
          }};
}

ItemType find_type(std::string_view type) {
  constexpr std::array kTypes = {item_type<Half>("f2"),          item_type<float>("f4"),
                                 item_type<double>("f8"),        item_type<long double>("f16"),
                                 item_type<std::int8_t>("i1"),   item_type<std::int16_t>("i2"),
                                 item_type<std::int32_t>("i4"),  item_type<std::int64_t>("i8"),
                                 item_type<std::uint8_t>("u1"),  item_type<std::uint16_t>("u2"),
                                 item_type<std::uint32_t>("u4"), item_type<std::uint64_t>("u8"),
                                 item_type<std::uint8_t>("b1")};
  for (const ItemType& known : kTypes) {
    if (type.find_first_of("<>|=") == 0 && type.substr(1) == known.code) return known;
  }
  throw Fault(
      fmt::format("has the type {}, which is neither a float nor an integer", excerpt(type)));
}

/// Takes a rank's range of an array's values, in the order of its file.
class Collector {
 public:
  Collector(const NpyHeader& header, std::optional<double> missing, Team& team)
      : team_(team), order_(header.column_major ? Shape{0, 1, 2} : Shape{2, 1, 0}) {
    if (header.shape.size() != kAxes) {
      throw Fault(
          fmt::format("has the shape {}, but must be 3-dimensional", shape_text(header.shape)));
    }
    for (std::size_t mode = 0; mode < kAxes; ++mode) {
      shape_[mode] = header.shape[mode];
      if (shape_[mode] > kMaxIds || __builtin_mul_overflow(left_, shape_[mode], &left_)) {
        throw Fault(fmt::format("has the shape {}, which is too large", shape_text(header.shape)));
      }
    }
    const std::size_t share = left_ / team.size();
    first_cell_ = share * team.rank();
    left_ = takes_the_end() ? left_ - first_cell_ : share;
    for (std::size_t cell = first_cell_; const std::size_t mode : order_) {
      if (cell == 0) break;
      index_[mode] = static_cast<std::uint32_t>(cell % shape_[mode]);
      cell /= shape_[mode];
    }
    // A float32 array holds the mark as it was rounded.
    missing_ = missing.value_or(NAN);
    if (header.type.ends_with("f4") && std::abs(missing_) <= kLargest)
      missing_ = static_cast<float>(missing_);
  }

  std::size_t first_cell() const { return first_cell_; }

  /// The last rank reads on to the end, to see that nothing follows.
  bool wants_more() const { return left_ > 0 || takes_the_end(); }

  void add(std::span<const double> values) {
    if (values.size() > left_ && takes_the_end()) throw Fault("has more values than its shape");
    values = values.first(std::min(left_, values.size()));
    left_ -= values.size();
    for (const double value : values) {
      if (std::isnan(value) || value == missing_) {
        ++tensor_.missing;
      } else if (value >= 0 && value <= kLargest) {
        tensor_.entries.push_back({index_, std::abs(static_cast<float>(value))});
      } else {
        refuse(value);
      }
      for (const std::size_t mode : order_) {
        if (++index_[mode] < shape_[mode]) break;
        index_[mode] = 0;
      }
    }
  }

  Tensor finish() {
    if (left_ > 0) throw Fault("is cut off");
    tensor_.missing = total(team_, tensor_.missing);
    if (!on_any_rank(team_, !tensor_.entries.empty()))
      throw Fault("has no entries: every value is missing");
    for (std::size_t mode = 0; mode < kAxes; ++mode)
      tensor_.labels[mode] = numbered_labels(0, shape_[mode]);
    return std::move(tensor_);
  }

 private:
  static constexpr double kLargest = std::numeric_limits<float>::max();

  bool takes_the_end() const { return team_.rank() + 1 == team_.size(); }

  [[noreturn]] void refuse(double value) const {
    const std::string cause =
        value < 0 && std::isfinite(value)
            ? fmt::format("is negative; if it marks a missing cell, pass ⟦missing {}⟧", value)
            : "is not finite as a float32";
    throw Fault(
        fmt::format("has the value {} at [{}], which {}", value, fmt::join(index_, ", "), cause));
  }

  Team& team_;
  Shape order_;  ///< The modes, the fastest first.
  Shape shape_{};
  std::size_t first_cell_ = 0, left_ = 1;
  double missing_;
  Index index_{};
  Tensor tensor_;
};

using Skip = std::function<void(std::size_t bytes)>;

/// For packed data, which cannot be entered in the middle.
Skip skip_by_reading(const Read& read) {
  return [&read](std::size_t bytes) {
    std::string block(kBlockBytes, '\0');
    while (const std::size_t count = read(std::span(block).first(std::min(bytes, kBlockBytes))))
      bytes -= count;
  };
}

Tensor read_array(const Read& read, const Skip& skip, const ReadOptions& options, Team& team) {
  if (!options.columns.empty() || options.bin_seconds != 0)
    throw Fault("has no columns to choose or to bin");
  std::string block(kBlockBytes, '\0');
  block.resize(read(block));
  const NpyHeader header = decode_header(block);
  const ItemType type = find_type(header.type);
  const bool big_endian = header.type.front() == '>';
  Collector collector(header, options.missing, team);

  std::vector<double> values;
  const std::size_t before = collector.first_cell() * type.bytes;
  std::size_t held = header.data.size() - std::min(before, header.data.size());
  if (before > header.data.size()) skip(before - header.data.size());
  block.erase(0, block.size() - held).resize(kBlockBytes);
  while (collector.wants_more() && (held += read(std::span(block).subspan(held))) > 0) {
    if (held % type.bytes != 0) throw Fault("is cut off");
    for (std::size_t at = 0; big_endian && at < held; at += type.bytes) {
      std::ranges::reverse(std::span(block).subspan(at, type.bytes));
    }
    values.resize(std::exchange(held, 0) / type.bytes);
    type.decode(block.data(), values);
    collector.add(values);
  }
  return collector.finish();
}

bool is_three_way(const ZipReader& zip, const std::string& member) {
  std::string start(kBlockBytes, '\0');
  start.resize(zip.open(member)(start));
  return start.starts_with(kNpyMagic) && decode_header(start).shape.size() == kAxes;
}

}  // namespace

Tensor tensor_of_array(const Shape& shape,
                       const std::function<void(std::size_t, std::span<double>)>& read) try {
  NpyHeader header;
  header.shape.assign(shape.begin(), shape.end());
  Collector collector(header, std::nullopt, Team::alone());
  std::vector<double> slice(shape[1] * shape[2]);
  for (std::size_t i = 0; i < shape[0]; ++i) {
    read(i, slice);
    collector.add(slice);
  }
  return collector.finish();
} catch (const Fault& fault) {
  throw InputError(fmt::format("the array {}", fault.what()));
}

Tensor read_npy(ByteSource& source, const ReadOptions& options, Team& team) try {
  const Read read = [&](std::span<char> out) {
    const std::size_t count = source.read(out);
    if (count < out.size() && !source.failure().empty())
      throw Fault("cannot be read: " + source.failure());
    return count;
  };
  const std::optional<std::size_t> size = source.plain_size();
  const Skip seek = [&](std::size_t bytes) { source.select(source.position() + bytes, *size); };
  return read_array(read, size ? seek : skip_by_reading(read), options, team);
} catch (const Fault& fault) {
  throw Fault(fmt::format("the array {}", fault.what()));
}

Tensor read_npz(const std::filesystem::path& path, const ReadOptions& options, Team& team) {
  const ZipReader zip(path == "-" ? "/dev/stdin" : path);
  std::vector<std::string> names;
  for (const std::string& member : zip.names()) {
    if (!member.ends_with(".npy")) continue;
    const std::string name = member.substr(0, member.rfind('.'));
    if (for_array(name, [&] { return is_three_way(zip, member); })) names.push_back(name);
  }
  if (names.empty()) {
    throw Fault(zip.has(member_name("meta")) ? "this is a model, not data"
                                             : "the archive has no 3-dimensional array; unpack a "
                                               "table, or save a spreadsheet as CSV");
  }
  const std::string name = options.array.empty() && names.size() == 1 ? names[0] : options.array;
  if (std::ranges::count(names, name) == 0) {
    throw Fault(fmt::format("choose one of its 3-dimensional arrays with ⟦array⟧: {}",
                            fmt::join(names, ", ")));
  }
  return for_array(name, [&] {
    const Read read = zip.open(member_name(name));
    return read_array(read, skip_by_reading(read), options, team);
  });
}

}  // namespace tenfill
