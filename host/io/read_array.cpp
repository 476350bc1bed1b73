#include "io/read_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <ranges>

#include "data/dates.hpp"
#include "io/foreign_formats.hpp"
#include "io/model_archive.hpp"
#include "tenfill/arrays.hpp"
#include "tenfill/error.hpp"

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

using Skip = std::function<void(std::size_t bytes)>;

/// For packed data, which cannot be entered in the middle.
Skip skip_by_reading(const Read& read) {
  return [&read](std::size_t bytes) {
    std::string block(kBlockBytes, '\0');
    while (const std::size_t count = read(std::span(block).first(std::min(bytes, kBlockBytes))))
      bytes -= count;
  };
}

Records read_array(const Read& read, const Skip& skip, const ReadOptions& options,
                   Portion portion) {
  std::string block(kBlockBytes, '\0');
  block.resize(read(block));
  const NpyHeader header = decode_header(block);
  const ItemType type = find_type(header.type);
  const bool big_endian = header.type.front() == '>';
  ArrayCollector collector(header, options, portion);

  std::vector<double> values;
  const std::size_t before = collector.place() * type.bytes;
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

/// 0 for a member that is no array of numbers.
std::size_t axes_of(const ZipReader& zip, const std::string& member) {
  std::string start(kBlockBytes, '\0');
  start.resize(zip.open(member)(start));
  if (!start.starts_with(kNpyMagic)) return 0;
  const NpyHeader header = decode_header(start);
  return header.type.find_first_of("fiub") == 1 ? header.shape.size() : 0;
}

/// The arrays beside a tensor, such as its coordinates, have fewer axes than it has.
std::string choose_array(const ZipReader& zip, const ReadOptions& options) {
  std::multimap<std::size_t, std::string, std::greater<>> arrays;
  for (const std::string& member : zip.names()) {
    if (!member.ends_with(".npy")) continue;
    const std::string name = member.substr(0, member.rfind('.'));
    const std::size_t axes = for_array(name, [&] { return axes_of(zip, member); });
    if (axes > 0 && name == options.array) return name;
    if (axes > 0) arrays.emplace(axes, name);
  }
  if (zip.has("[Content_Types].xml") || zip.has("content.xml"))
    throw Fault(std::string(kSpreadsheetRefusal));
  if (arrays.empty()) throw Fault("the archive has no array of numbers; unpack the table in it");
  if (options.array.empty() && arrays.count(arrays.begin()->first) == 1)
    return arrays.begin()->second;
  throw Fault(fmt::format("choose one of its arrays with ⟦array⟧: {}",
                          fmt::join(std::views::values(arrays), ", ")));
}

}  // namespace

Tensor tensor_of_array(const std::vector<std::size_t>& shape,
                       const std::function<void(std::size_t, std::span<double>)>& read,
                       const ReadOptions& options) try {
  const auto collect = [&]() -> Records {
    try {
      ArrayCollector collector({.shape = shape}, options, {});
      std::vector<double> slice(
          std::reduce(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies()));
      // Pages that stay untouched cost nothing, but the address space is not to be used up.
      constexpr std::size_t kMostReserved = std::size_t{1} << 25;
      collector.reserve(std::min(slice.size() * shape[0], kMostReserved));
      for (std::size_t i = 0; i < shape[0]; ++i) {
        read(i, slice);
        collector.add(slice);
      }
      return collector.finish();
    } catch (const Fault& fault) {
      throw Fault(fmt::format("the array {}", fault.what()));
    }
  };
  Records records = collect();
  if (records.tensor.entries.empty())
    throw Fault("the array has no entries: every value is missing");
  return to_tensor({options.threads}, std::move(records), options);
} catch (const Fault& fault) {
  throw InputError(fault.what());
}

void label_times(Tensor& tensor, std::size_t mode, std::span<const std::int64_t> ticks,
                 std::int64_t ticks_per_second) {
  constexpr std::int64_t kNanoseconds = 1'000'000'000;
  if (mode >= tensor.labels.size() || ticks.size() != tensor.labels[mode].size() ||
      ticks_per_second < 1 || kNanoseconds % ticks_per_second != 0 ||
      std::ranges::adjacent_find(ticks, std::greater_equal()) != ticks.end()) {
    throw InputError("each slice needs a time, and the times must rise");
  }
  std::ranges::transform(ticks, tensor.labels[mode].begin(), [&](std::int64_t time) {
    const std::int64_t second = floor_to(time, ticks_per_second);
    return date_label(
        second / ticks_per_second,
        static_cast<std::int32_t>((time - second) * (kNanoseconds / ticks_per_second)));
  });
  tensor.schema.time_mode = mode;
}

Records read_npy(ByteSource& source, const ReadOptions& options, Portion portion) try {
  const Read read = [&](std::span<char> out) {
    const std::size_t count = source.read(out);
    if (count < out.size() && !source.failure().empty())
      throw Fault("cannot be read: " + source.failure());
    return count;
  };
  const std::optional<std::size_t> size = source.plain_size();
  const Skip seek = [&](std::size_t bytes) { source.select(source.position() + bytes, *size); };
  return read_array(read, size ? seek : skip_by_reading(read), options, portion);
} catch (const Fault& fault) {
  throw Fault(fmt::format("the array {}", fault.what()));
}

Records read_npz(const std::filesystem::path& path, const ReadOptions& options, Portion portion) {
  const std::filesystem::path file = path == "-" ? "/dev/stdin" : path;
  if (!saved_kind(file).empty()) throw Fault("this is a model, not data");
  const ZipReader zip(file);
  const std::string name = choose_array(zip, options);
  return for_array(name, [&] {
    const Read read = zip.open(member_name(name));
    return read_array(read, skip_by_reading(read), options, portion);
  });
}

}  // namespace tenfill
