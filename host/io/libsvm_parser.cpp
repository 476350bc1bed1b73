#include "io/libsvm_parser.hpp"

#include <algorithm>
#include <cmath>

#include "data/words.hpp"
#include "io/digits.hpp"
#include "io/fault.hpp"

namespace tenfill::hinge {
namespace {

bool ends_word(char c) { return is_blank(c) || is_line_end(c) || c == '#'; }

std::string_view word_at(const char* at) {
  const char* end = at;
  while (!ends_word(*end)) ++end;
  return {at, end};
}

/// Moves to the next word, and returns false if the line has none.
bool find_word(const char*& at) {
  while (is_blank(*at)) ++at;
  if (*at != '#') return !is_line_end(*at);
  while (!is_line_end(*at)) ++at;
  return false;
}

/// The fast path: `digits:[-]digits[.digits]`. It moves `at` only if it succeeds.
bool read_short_feature(const char*& at, std::uint64_t& index, double& value) {
  const char* next = at;
  std::int64_t id = 0;
  if (!read_id(next, id) || *next != ':') return false;
  const bool negative = *++next == '-';
  next += static_cast<int>(negative);
  if (!read_short_value(next, value) || !ends_word(*next)) return false;
  value = std::copysign(value, negative ? -1.0 : 1.0);
  index = id;
  at = next;
  return true;
}

double parse_number(std::string_view role, std::string_view text, std::string_view hint) {
  double number = 0;
  const std::errc error = read_number(text, number);
  if (error == std::errc{} && std::abs(number) <= kLargestNumber) return number;
  if (const std::optional<Decimal> exact = parse_decimal(text)) {
    if (exact->point <= 0) return 0;  // Too small for a double.
    throw Fault(fmt::format("the {} {} is beyond {}", role, excerpt(text), kLargestNumber));
  }
  if (error == std::errc{}) hint = "leave a missing feature out, and a row without a label too";
  throw Fault(fmt::format("the {} {} is not a finite number; {}", role, excerpt(text), hint));
}

}  // namespace

Parsed LibsvmParser::parse(const Chunk& chunk) {
  piece_.labels.clear();
  piece_.ends.clear();
  piece_.columns.clear();
  piece_.values.clear();
  piece_.classes.clear();
  const char* const end = chunk.text.data() + chunk.text.size();
  std::size_t lines = 0;
  for (const char* at = chunk.text.data(); at < end; ++lines) {
    if (std::string_view(at, end).starts_with(kByteOrderMark)) at += kByteOrderMark.size();
    try {
      at = skip_line_end(parse_line(at, lines));
    } catch (const Fault& fault) {
      const std::string_view line(at, std::find_if(at, end, is_line_end));
      return {lines, why_not_text(line, chunk.text).value_or(fault.what())};
    }
  }
  return {lines};
}

const char* LibsvmParser::parse_line(const char* at, std::size_t line) {
  if (!find_word(at)) return at;
  double label = NAN;
  if (const std::string_view word = word_at(at); word.find(':') == std::string_view::npos) {
    label = parse_number("label", word, "a line is one numeric label, then index:value pairs");
    at += word.size();
  } else if (needs_labels_) {
    throw Fault(
        fmt::format("the line starts with {}, not with a label and a space", excerpt(word)));
  }

  row_.clear();
  while (find_word(at)) {
    if (Feature feature{}; read_short_feature(at, feature.index, feature.value)) {
      row_.push_back(feature);
    } else {
      std::string_view word = word_at(at);
      // Some writers put a blank after the colon, as in "6: .5".
      if (const char* next = at + word.size();
          word.ends_with(':') && find_word(next) && !contains(word_at(next), ':')) {
        word = {at, next + word_at(next).size()};
      }
      parse_any_feature(word);
      at += word.size();
    }
  }
  add_row(label, line);
  return at;
}

void LibsvmParser::parse_any_feature(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) {
    throw Fault(fmt::format("expected index:value, found {}", excerpt(word)));
  }
  const std::string_view name = word.substr(0, colon);
  if (name == "qid") return;
  std::uint64_t index = 0;
  if (read_number(name, index) != std::errc{}) {
    throw Fault(
        fmt::format("the index {} is not a whole number from 0 to 2^64 - 1", excerpt(name)));
  }
  row_.push_back({index, parse_number("value", trim(word.substr(colon + 1)),
                                      "write index:value with a decimal point, and separate the "
                                      "pairs by spaces")});
}

void LibsvmParser::add_row(double label, std::size_t line) {
  if (std::ranges::adjacent_find(row_, std::greater_equal(), &Feature::index) != row_.end()) {
    std::ranges::sort(row_, {}, &Feature::index);
    if (const auto twice = std::ranges::adjacent_find(row_, {}, &Feature::index);
        twice != row_.end()) {
      throw Fault(fmt::format("the index {} occurs twice", twice->index));
    }
  }
  for (const auto [index, value] : row_) {
    if (value == 0) continue;
    constexpr std::uint64_t kLongIndex = 1'000'000'000'000'000'000;
    piece_.columns.push_back(index < kLongIndex ? features_.number(static_cast<std::int64_t>(index))
                                                : features_.number(std::to_string(index)));
    piece_.values.push_back(value);
  }
  piece_.labels.push_back(label);
  piece_.ends.push_back(piece_.values.size());

  auto& classes = piece_.classes;
  if (classes.size() < 3 &&
      std::ranges::count(classes, label, &LibsvmPiece::Sighting::label) == 0) {
    classes.push_back({label, line});
  }
}

}  // namespace tenfill::hinge
