#include "io/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "io/fault.hpp"
#include "io/unicode.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kDataAlignment = 64;
constexpr std::size_t kCharBytes = Recoder::kCharBytes;

struct NumberType {
  std::string_view code, name;
};

constexpr NumberType type_of(float /*number*/) { return {"<f4", "float32"}; }
constexpr NumberType type_of(double /*number*/) { return {"<f8", "float64"}; }
constexpr NumberType type_of(std::uint8_t /*number*/) { return {"|u1", "uint8"}; }
constexpr NumberType type_of(std::uint16_t /*number*/) { return {"<u2", "uint16"}; }
constexpr NumberType type_of(std::uint32_t /*number*/) { return {"<u4", "uint32"}; }
constexpr NumberType type_of(std::uint64_t /*number*/) { return {"<u8", "uint64"}; }

[[noreturn]] void not_unicode() { throw Fault("holds text that is not Unicode"); }

std::string recoded(Recoder& recoder, std::string_view text) {
  std::optional<std::string> result = recoder(text);
  if (!result) not_unicode();
  return *std::move(result);
}

[[noreturn]] void bad_header() { throw Fault("has no valid .npy header"); }

/// The text between the first `open` after `key` and the next of `closers`.
std::string_view dict_value(std::string_view dict, std::string_view key, char open,
                            std::string_view closers) {
  const std::size_t start = dict.find(open, std::min(dict.find(key), dict.size()) + key.size());
  if (start == std::string_view::npos) bad_header();
  const std::size_t end = dict.find_first_of(closers, start + 1);
  if (end == std::string_view::npos) bad_header();
  return dict.substr(start + 1, end - start - 1);
}

std::size_t take_size(std::string_view& text) {
  std::size_t size = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), size);
  if (result.ec != std::errc{}) bad_header();
  text.remove_prefix(std::min(text.find_first_not_of(", ", result.ptr - text.data()), text.size()));
  return size;
}

/// The number of items, once the data is known to hold exactly that many.
std::size_t item_count(const NpyHeader& header, std::size_t item_bytes) {
  std::size_t bytes = item_bytes;
  bool overflow = false;
  for (const std::size_t size : header.shape)
    overflow |= __builtin_mul_overflow(bytes, size, &bytes);
  if (overflow || bytes != header.data.size()) {
    throw Fault(fmt::format("has {} bytes, which do not fit its shape {}", header.data.size(),
                            shape_text(header.shape)));
  }
  return bytes / item_bytes;
}

/// Where the data holds the item that comes at `place` in row-major order.
std::size_t stored_place(const NpyHeader& header, std::size_t place) {
  if (!header.column_major || header.shape.size() < 2) return place;
  return place % header.shape[1] * header.shape[0] + place / header.shape[1];
}

}  // namespace

std::string encode_header(std::string_view type, const ArrayShape& shape) {
  constexpr std::size_t kPrefixBytes = kNpyMagic.size() + 4;
  const std::string dict = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                       type, shape_text(shape));
  const std::size_t length =
      round_up(kPrefixBytes + dict.size() + 1, kDataAlignment) - kPrefixBytes;
  const std::string numbers = {1, 0, static_cast<char>(length), static_cast<char>(length >> 8)};
  return fmt::format("{}{}{:<{}}\n", kNpyMagic, numbers, dict, length - 1);
}

NpyHeader decode_header(std::string_view bytes) {
  constexpr std::size_t kLengthAt = kNpyMagic.size() + 2;
  if (bytes.size() < kLengthAt + 4 || !bytes.starts_with(kNpyMagic)) bad_header();
  const std::size_t length_bytes = bytes[kNpyMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], length_bytes);
  bytes.remove_prefix(kLengthAt + length_bytes);
  if (length > bytes.size()) bad_header();

  const std::string_view dict = bytes.substr(0, length);
  NpyHeader header{.type = dict_value(dict, "'descr'", '\'', "'"),
                   .column_major = dict_value(dict, "'fortran_order'", ':', ",}").ends_with("True"),
                   .data = bytes.substr(length)};
  for (std::string_view sizes = dict_value(dict, "'shape'", '(', ")"); !sizes.empty();) {
    header.shape.push_back(take_size(sizes));
  }
  return header;
}

std::string shape_text(const ArrayShape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

template <class Number>
std::string encode_numbers(const ArrayShape& shape, const std::vector<Number>& items) {
  std::string bytes = encode_header(type_of(Number{}).code, shape);
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Number));
  return bytes;
}

std::string encode_strings(const ArrayShape& shape, std::span<const std::string> items) {
  // Every byte but a continuation byte begins a character.
  const auto length_of = [](std::string_view item) -> std::size_t {
    return std::ranges::count_if(item, [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  std::size_t width = 1;
  for (const std::string& item : items) width = std::max(width, length_of(item));
  std::string padded;
  padded.reserve(items.size() * width);
  for (const std::string& item : items) {
    if (!item.empty() && length_of({item.data(), 1}) == 0) not_unicode();
    padded.append(item).append(width - length_of(item), '\0');
  }
  std::string bytes = encode_header(fmt::format("<U{}", width), shape);
  const std::size_t start = bytes.size();
  bytes.resize(start + items.size() * width * kCharBytes);
  std::string_view left = padded;
  std::span<char> room = std::span(bytes).subspan(start);
  Recoder("UTF-8", "UCS-4LE").convert(left, room);
  if (!left.empty()) not_unicode();
  return bytes;
}

template <class Number>
Array<Number> decode_numbers(std::string_view bytes) {
  const NpyHeader header = decode_header(bytes);
  constexpr NumberType kType = type_of(Number{});
  if (header.type != kType.code) {
    throw Fault(fmt::format("has the type {}, not {}", excerpt(header.type), kType.name));
  }
  std::vector<Number> items(item_count(header, sizeof(Number)));
  const std::size_t run = header.column_major ? 1 : items.size();
  for (std::size_t item = 0; item < items.size(); item += run) {
    std::memcpy(&items[item], &header.data[stored_place(header, item) * sizeof(Number)],
                run * sizeof(Number));
  }
  return {header.shape, std::move(items)};
}

template std::string encode_numbers(const ArrayShape&, const std::vector<float>&);
template Array<float> decode_numbers(std::string_view);
template std::string encode_numbers(const ArrayShape&, const std::vector<double>&);
template Array<double> decode_numbers(std::string_view);
template std::string encode_numbers(const ArrayShape&, const std::vector<std::uint8_t>&);
template Array<std::uint8_t> decode_numbers(std::string_view);
template std::string encode_numbers(const ArrayShape&, const std::vector<std::uint16_t>&);
template Array<std::uint16_t> decode_numbers(std::string_view);
template std::string encode_numbers(const ArrayShape&, const std::vector<std::uint32_t>&);
template Array<std::uint32_t> decode_numbers(std::string_view);
template std::string encode_numbers(const ArrayShape&, const std::vector<std::uint64_t>&);
template Array<std::uint64_t> decode_numbers(std::string_view);

Array<std::string> decode_strings(std::string_view bytes) {
  const NpyHeader header = decode_header(bytes);
  if (!header.type.starts_with("<U")) {
    throw Fault(fmt::format("has the type {}, not str", excerpt(header.type)));
  }
  std::string_view width = header.type.substr(2);
  const std::size_t item_bytes = take_size(width) * kCharBytes;
  if (item_bytes == 0) bad_header();

  Recoder narrow("UCS-4LE", "UTF-8");
  std::vector<std::string> items(item_count(header, item_bytes));
  for (std::size_t item = 0; item < items.size(); ++item) {
    std::string_view wide = header.data.substr(stored_place(header, item) * item_bytes, item_bytes);
    wide = wide.substr(0, round_up(wide.find_last_not_of('\0') + 1, kCharBytes));
    items[item] = recoded(narrow, wide);
  }
  return {header.shape, std::move(items)};
}

}  // namespace tenfill
