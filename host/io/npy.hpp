#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// NumPy's .npy format, for arrays of numbers and of Unicode strings. A Fault's text follows the
// array's name: "has the type ...".

namespace tenfill {

using ArrayShape = std::vector<std::size_t>;

template <class T>
struct Array {
  ArrayShape shape;
  std::vector<T> items;  ///< Row-major.
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// It refers to the bytes that it was decoded from.
struct NpyHeader {
  std::string_view type;
  bool column_major = false;
  ArrayShape shape;
  std::string_view data;  ///< What follows it.
};

/// Version 1.0: the magic, the version, a 16-bit length, and a Python dict padded with spaces.
std::string encode_header(std::string_view type, const ArrayShape& shape);

/// Reads versions 1 to 3.
NpyHeader decode_header(std::string_view bytes);

/// `Number` is float, double or an unsigned integer.
template <class Number>
std::string encode_numbers(const ArrayShape& shape, const std::vector<Number>& items);

/// The strings are UTF-8.
std::string encode_strings(const ArrayShape& shape, std::span<const std::string> items);

/// Only arrays of at most two dimensions are put into row-major order.
template <class Number>
Array<Number> decode_numbers(std::string_view bytes);
Array<std::string> decode_strings(std::string_view bytes);

/// As Python writes it: `()`, `(3,)`, `(3, 2)`.
std::string shape_text(const ArrayShape& shape);

}  // namespace tenfill
