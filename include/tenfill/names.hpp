#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "tenfill/settings.hpp"
#include "tenfill/train.hpp"

namespace tenfill {

/// An enum's names in options and in JSON, in the order of its values.
template <class Enum>
inline constexpr auto kNames = nullptr;
template <>
inline constexpr auto kNames<Form> =
    std::to_array<std::string_view>({"auto", "pairwise", "cp", "full"});
template <>
inline constexpr auto kNames<Solver> =
    std::to_array<std::string_view>({"nag", "mu", "als", "sgd", "auto", "bayes"});
template <>
inline constexpr auto kNames<Loss> = std::to_array<std::string_view>({"squared", "absolute"});
template <>
inline constexpr auto kNames<Weights> = std::to_array<std::string_view>({"auto", "equal", "level"});
template <>
inline constexpr auto kNames<Preset> =
    std::to_array<std::string_view>({"m1", "m2", "m3", "m4", "m5"});
template <>
inline constexpr auto kNames<Extrapolation> =
    std::to_array<std::string_view>({"geometric", "clipped", "velocity", "projected"});
template <>
inline constexpr auto kNames<Path> = std::to_array<std::string_view>({"auto", "tables", "entries"});
template <>
inline constexpr auto kNames<Device::Kind> =
    std::to_array<std::string_view>({"auto", "cpu", "cuda"});
template <>
inline constexpr auto kNames<DateOrder> =
    std::to_array<std::string_view>({"auto", "dmy", "mdy", "none", "compact", "unix"});
template <>
inline constexpr auto kNames<Ids> = std::to_array<std::string_view>({"auto", "text", "value"});
template <>
inline constexpr auto kNames<Merge> = std::to_array<std::string_view>({"mean", "sum"});
template <>
inline constexpr auto kNames<Role> =
    std::to_array<std::string_view>({"id", "time", "value", "series", "row_name", "ignored"});
template <>
inline constexpr auto kNames<Holdout> =
    std::to_array<std::string_view>({"cells", "pairs", "runs", "gaps", "future"});
template <>
inline constexpr auto kNames<Fold> = std::to_array<std::string_view>({"none", "day", "slot"});
template <>
inline constexpr auto kNames<Direction::Kind> =
    std::to_array<std::string_view>({"mode", "series", "days", "slots"});
template <>
inline constexpr auto kNames<StopReason> =
    std::to_array<std::string_view>({"converged", "max_iterations", "max_seconds", "interrupted"});

template <class Enum>
std::string name_of(Enum value) {
  return std::string(kNames<Enum>.at(static_cast<std::size_t>(value)));
}

/// Such as "full, rank 31, als, level weights".
inline std::string describe(const Candidate& candidate) {
  return name_of(candidate.form) + ", rank " + std::to_string(candidate.rank) + ", " +
         name_of(candidate.solver) +
         (candidate.weights == Weights::kLevel ? ", level weights" : "");
}

/// Such as "1 slice" or "4 to 7".
inline std::string describe_length(const GapScores& gap) {
  if (gap.shortest <= 1) return gap.shortest == 0 ? "a whole series" : "1 slice";
  return std::to_string(gap.shortest) + " to " + std::to_string(gap.longest);
}

}  // namespace tenfill
