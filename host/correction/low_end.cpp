#include "correction/low_end.hpp"

namespace tenfill {
namespace {

struct LowEndSums {
  LowEndSums(std::span<const LowEndCase> cases, float low_end) {
    constexpr double kMostRelative = 5;
    for (const auto& [value, estimate, level] : cases) {
      const double kept =
          low_end > 0 ? at_low_end(estimate, level, low_end) : std::max(estimate, 0.0F);
      squares += (kept - value) * (kept - value);
      relative += value > 0 ? std::min(std::abs(kept - value) / value, kMostRelative) : 0;
      estimates += kept;
    }
  }

  double squares = 0, relative = 0, estimates = 0;
};

}  // namespace

float choose_low_end(std::span<const LowEndCase> cases) {
  constexpr std::size_t kLeastCases = 1000;
  constexpr std::size_t kCasesForOneZero = 50;
  constexpr double kMostSquares = 1.008;
  constexpr double kMostRelative = 0.97;
  constexpr double kMostShift = 0.03;
  const auto count = [&](const auto& test) -> std::size_t {
    return std::ranges::count_if(cases, test, &LowEndCase::value);
  };
  if (cases.size() < kLeastCases || count([](float value) { return !(value >= 0); }) > 0 ||
      kCasesForOneZero * count([](float value) { return value == 0; }) > cases.size())
    return 0;
  const LowEndSums without(cases, 0);
  const double error = std::sqrt(without.squares / static_cast<double>(cases.size()));
  for (const double share : {0.6, 0.4, 0.25, 0.15}) {
    const auto low_end = static_cast<float>(share * error);
    const LowEndSums with(cases, low_end);
    if (with.squares <= kMostSquares * without.squares &&
        with.relative < kMostRelative * without.relative &&
        std::abs(with.estimates - without.estimates) <= kMostShift * without.estimates)
      return low_end;
  }
  return 0;
}

}  // namespace tenfill
