#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "command.hpp"
#include "tenfill/names.hpp"

// Options' text is parsed here, strictly: CLI11's own conversions accept "nan" and read "010" as 8.
// Each function throws InputError with what it expected.

namespace tenfill::cli {

/// A finite number.
double parse_number(std::string_view text);

/// A finite number, 0 or above.
double parse_amount(std::string_view text);

/// A whole number from 0 to `limit`, such as "1000000" or "1e6".
std::uint64_t parse_count(std::string_view text,
                          std::uint64_t limit = std::numeric_limits<std::uint64_t>::max());

/// The position of `text` among `names`.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

template <class Enum>
Enum parse_enum(std::string_view text) {
  return static_cast<Enum>(parse_choice(text, kNames<Enum>));
}

/// The parts between the separators, without the spaces around them.
std::vector<std::string_view> split(std::string_view text, char separator);

template <class Target>
Setter set_amount(Target& target) {
  return [&target](const std::string& text) { target = parse_amount(text); };
}

template <class Target>
Setter set_count(Target& target) {
  return [&target](const std::string& text) { target = parse_count(text); };
}

template <class Enum>
Setter set_enum(Enum& target) {
  return [&target](const std::string& text) { target = parse_enum<Enum>(text); };
}

template <class Enum>
Setter set_enum(std::optional<Enum>& target) {
  return [&target](const std::string& text) { target = parse_enum<Enum>(text); };
}

Setter set_flag(bool& target, bool value);
Setter set_text(std::string& target);
Setter set_path(std::filesystem::path& target);

/// "-" is standard output for the first, and is refused by the second.
Setter set_output(std::filesystem::path& target);
Setter set_output_file(std::filesystem::path& target);

Option device_option(Device& device);
Option choices_option(std::vector<std::string>& choices, std::string help);
Option batch_option(std::optional<std::size_t>& batch);
Option radius_option(std::optional<double>& radius);
Option shift_option(std::optional<int>& shift);
Option interval_option(std::optional<double>& level,
                       std::string help = "Add lower and upper, at a level such as 0.9");
Option json_option(bool& json);
Option encoding_option(std::string& encoding);
Option data_option(std::vector<std::filesystem::path>& paths, std::string help);
Option threads_option(int& threads);

}  // namespace tenfill::cli
