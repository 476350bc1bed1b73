#include "options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tenfill/error.hpp"
#include "tenfill/hinge.hpp"

namespace tenfill::cli {
namespace {

constexpr std::uint64_t kMaxThreads = 1024;

/// The value of the whole of `text`, if it has one that `Number` can hold.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace

double parse_number(std::string_view text) {
  const auto number = to_number<double>(text);
  if (!number) throw InputError("expected a finite number");
  return *number;
}

double parse_amount(std::string_view text) {
  const auto number = to_number<double>(text);
  if (!number || *number < 0) throw InputError("expected a finite number, 0 or above");
  return std::abs(*number);  // Not -0.
}

std::uint64_t parse_count(std::string_view text, std::uint64_t limit) {
  if (const auto count = to_number<std::uint64_t>(text); count && *count <= limit) return *count;
  // From 2^53 on, a double may have been rounded.
  const double number = to_number<double>(text).value_or(-1);
  if (number >= 0 && number < 0x1p53 && number == std::floor(number) &&
      static_cast<std::uint64_t>(number) <= limit) {
    return static_cast<std::uint64_t>(number);
  }
  if (number > static_cast<double>(limit) || number >= 0x1p64) {
    throw InputError(fmt::format("expected at most {}", limit));
  }
  throw InputError("expected a whole number, 0 or above");
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) {
    throw InputError(fmt::format("expected one of {}", fmt::join(names, ", ")));
  }
  return found - names.begin();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    std::string_view& part = parts.emplace_back(text.substr(start, end - start));
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
  }
  return parts;
}

Setter set_flag(bool& target, bool value) {
  return [&target, value](const std::string& /*text*/) { target = value; };
}

Setter set_path(std::filesystem::path& target) {
  return [&target](const std::string& text) {
    if (text.empty()) throw InputError("expected a file name");
    target = text;
  };
}

Setter set_text(std::string& target) {
  return [&target](const std::string& text) {
    if (text.empty()) throw InputError("expected a name");
    target = text;
  };
}

Setter set_output(std::filesystem::path& target) {
  return
      [&target](const std::string& text) { set_path(target)(text == "-" ? "/dev/stdout" : text); };
}

Setter set_output_file(std::filesystem::path& target) {
  return [&target](const std::string& text) {
    if (text == "-") throw InputError("standard output has the summary, so name a file");
    set_path(target)(text);
  };
}

Option device_option(Device& device) {
  const auto set = [&device](std::string_view text) {
    constexpr std::string_view kNumbered = "cuda:";
    if (text.starts_with(kNumbered)) {
      const auto number =
          parse_count(text.substr(kNumbered.size()), std::numeric_limits<int>::max());
      device = {Device::Kind::kCuda, static_cast<int>(number)};
    } else {
      device.kind = parse_enum<Device::Kind>(text);
    }
  };
  return {"--device", "NAME", "auto, cpu, cuda or cuda:N [auto]", set};
}

Option choices_option(std::vector<std::string>& choices, std::string help) {
  return {.names = "IDS",
          .value = "NAME=ID ...",
          .help = std::move(help),
          .set = [&choices](const std::string& text) { choices.push_back(text); },
          .repeated = true};
}

Option batch_option(std::optional<std::size_t>& batch) {
  return {"--batch", "N|full", "Rows in a step [set by the data]",
          [&batch](const std::string& text) {
            batch = text == "full" ? hinge::kFullBatch : parse_count(text);
          }};
}

Option radius_option(std::optional<double>& radius) {
  return {"--radius", "TAU", "Most L1 norm of the weights [chosen on held-out rows]",
          set_amount(radius)};
}

Option shift_option(std::optional<int>& shift) {
  return rare({"--shift", "N", "Add -1, 0 or 1 to the indices of the rows to score",
               [&shift](const std::string& text) {
                 constexpr auto kShifts = std::to_array<std::string_view>({"-1", "0", "1"});
                 shift = static_cast<int>(parse_choice(text, kShifts)) - 1;
               }});
}

Option interval_option(std::optional<double>& level, std::string help) {
  return {"--interval", "LEVEL", std::move(help), [&level](const std::string& text) {
            const double number = text.ends_with('%')
                                      ? parse_number(text.substr(0, text.size() - 1)) / 100
                                      : parse_number(text);
            if (number <= 0 || number >= 1)
              throw InputError("expected a share between 0 and 1, as in 0.9 or 90%");
            level = number;
          }};
}

Option json_option(bool& json) {
  return {"--json", "", "Print one JSON object", set_flag(json, true)};
}

Option encoding_option(std::string& encoding) {
  return rare(
      {"--encoding", "NAME", "Of the text, such as cp1252 or utf-16 [utf-8]", set_text(encoding)});
}

Option data_option(std::vector<std::filesystem::path>& paths, std::string help) {
  return {.names = "DATA",
          .value = "...",
          .help = std::move(help),
          .set = [&paths](const std::string& text) { set_path(paths.emplace_back())(text); },
          .required = true,
          .repeated = true};
}

Option threads_option(int& threads) {
  return {"--threads", "N", "CPU threads [all cores]", [&threads](const std::string& text) {
            threads = static_cast<int>(parse_count(text, kMaxThreads));
          }};
}

}  // namespace tenfill::cli
