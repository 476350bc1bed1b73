// The lines of a summary that say what a model is made of.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "results.hpp"
#include "tenfill/text.hpp"

namespace tenfill::cli {
namespace {

std::string names_of(const Schema& schema, const std::vector<std::size_t>& modes) {
  std::vector<std::string> names(modes.size());
  std::ranges::transform(modes, names.begin(), [&](std::size_t mode) { return schema.name(mode); });
  return listed(names);
}

std::string view_lines(const Schema& schema, const MemberSummary& member) {
  std::string lines;
  for (const std::vector<std::size_t>& modes : member.axes) {
    if (modes.size() > 1) lines += line("View", names_of(schema, modes) + " share an axis");
  }
  if (member.folds_time) lines += line("View", "time is folded by its period");
  for (const auto& [modes, offsets, scales] : member.transform) {
    const std::string_view numbers =
        std::array{"no change", "an offset", "a scale",
                   "an offset and a scale"}[(offsets ? 1 : 0) + (scales ? 2 : 0)];
    const std::string groups = modes.empty() ? "all values" : "each " + names_of(schema, modes);
    const std::string text = line("View", fmt::format("{} for {}", numbers, groups));
    if (!lines.ends_with(text)) lines += text;
  }
  if (member.takes_root) lines += line("View", "square roots of the values");
  return lines;
}

std::string order_line(const Schema& schema, const ModelSummary::Time& time) {
  std::string text = "by " + schema.name(time.mode);
  if (time.slot_mode) {
    text += ", and within that by " + schema.name(*time.slot_mode);
  } else if (time.period != 0) {
    text += fmt::format(", with a period of {} slices", time.period);
  }
  return line("Order", text);
}

std::string bounds_line(const Bounds& bounds) {
  if (std::isfinite(bounds.highest)) {
    return line("Bounds", std::isfinite(bounds.lowest)
                              ? fmt::format("{:g} to {:g}", bounds.lowest, bounds.highest)
                              : fmt::format("at most {:g}", bounds.highest));
  }
  return std::isfinite(bounds.lowest) ? line("Bounds", fmt::format("at least {:g}", bounds.lowest))
                                      : "";
}

}  // namespace

std::string model_notes(const Schema& schema, const ModelSummary& model, std::size_t observations) {
  std::string notes = view_lines(schema, model.members.front());
  if (model.members.size() > 1)
    notes += line("Members", fmt::format("{}, averaged; the lines above are of the first",
                                         model.members.size()));
  if (model.time) notes += order_line(schema, *model.time);
  if (model.correction)
    notes += line("Local", "each cell is corrected from the observed ones around it");
  notes += bounds_line(model.bounds);
  if (observations > 0) {
    notes +=
        line("Holds", fmt::format("the data, {}, for {}updates; --factors-only leaves them out",
                                  counted(observations, "entry", "entries"),
                                  model.correction ? "corrections and " : ""));
  }
  return notes;
}

}  // namespace tenfill::cli
