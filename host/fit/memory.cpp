// The estimates by which a fit is refused before it takes the memory.

#include "fit/memory.hpp"

#include <fmt/format.h>

#include "correction/layout.hpp"
#include "data/find_timeline.hpp"
#include "fit/device.hpp"
#include "fit/further_members.hpp"
#include "fit/options.hpp"
#include "fit/quick_fit.hpp"
#include "fit/search.hpp"
#include "model/grouping.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// The largest fit that the options may lead to.
struct LargestFit {
  LargestFit(const Context& context, const Tensor& tensor, const TrainOptions& options) {
    const View view = balanced_view(context, TensorPart(tensor));
    const Problem data = {.geometry = {shape_of(view, sizes_of(tensor.labels))},
                          .train = tensor.entries};
    const TrainOptions implied = implied_options(options);
    Candidate candidate = largest_candidate(data, implied);
    if (tensor.labels.size() < kAxes && implied.form == Form::kAuto && options.rank)
      candidate.form = Form::kCp;
    recipe = recipe_of(with_candidate(implied, candidate), false);
    problem = with_recipe(data, recipe);
  }

  double bytes_of_parameters() const {
    return static_cast<double>(problem.geometry.size() * sizeof(float));
  }

  Recipe recipe;
  Problem problem;
};

/// For the values by series, the panels at work, and the examples of the gate.
double correction_bytes(const Tensor& tensor, const TrainOptions& options) {
  if (asks_for_plain_model(options) || options.factors_only) return 0;
  const std::optional<Timeline> timeline =
      find_timeline({options.threads}, TensorPart(tensor), tensor.schema);
  if (!timeline) return 0;
  const std::size_t entries = tensor.entries.size();
  const Extent extent = {sizes_of(tensor.labels), entries, entries};
  Correction correction;
  choose_layout(extent, timeline, correction);
  const Layout layout(extent.sizes, timeline, correction);
  const std::size_t members = count_members(entries, nullptr);
  const auto at_once = std::min<std::size_t>(members, thread_count(options.threads));
  const std::size_t numbers_of_cell = layout.is_dense() ? 8 + 3 * layout.sources.directions : 3;
  const std::size_t examples = std::min(most_examples(1), members * entries / 7);
  return static_cast<double>(at_once * (2 * sizeof(TimedValue) * entries +
                                        sizeof(float) * numbers_of_cell * layout.panel_cells()) +
                             2 * sizeof(float) * examples *
                                 Examples{layout.sources.gate_shape()}.width());
}

}  // namespace

double training_bytes(const Tensor& tensor, const TrainOptions& options) {
  validate(options);
  constexpr double kProgramBytes = 12e6;
  constexpr double kBytesPerLabel = 3 * sizeof(std::string);
  const LargestFit fit({options.threads}, tensor, options);
  // The split holds a copy of the held-out entries, and a view may hold one of them all.
  const double copies_of_entries = asks_for_plain_model(options) ? 1.2 : 2;
  // The start, the result, the model and its file; or in a search, a start and two snapshots.
  const double copies_of_parameters = fit.problem.alternating ? 7 : 4;
  return kProgramBytes + correction_bytes(tensor, options) + bytes_on_cpu(fit.problem, fit.recipe) +
         copies_of_entries * static_cast<double>(fit.problem.train.size_bytes()) +
         copies_of_parameters * fit.bytes_of_parameters() +
         kBytesPerLabel * static_cast<double>(fit.problem.geometry.rows());
}

// Only what is sure to be needed counts here, so that no fit is refused that would have run. A rank
// that is chosen is tried within the memory anyway.
void require_memory(const Context& context, const Tensor& tensor, const TrainOptions& options) {
  if (!options.rank) return;
  const LargestFit fit(context, tensor, options);
  const bool is_all_here = context.team.size() == 1 && options.device.kind != Device::Kind::kCuda;
  const double needed =
      (is_all_here ? bytes_on_cpu(fit.problem, fit.recipe) : 0) + fit.bytes_of_parameters();
  const double memory = memory_beside(context.team, tensor.entries);
  together(context.team, [&] {
    if (needed <= memory) return;
    throw InputError(fmt::format(
        "training at ⟦rank {}⟧ needs at least {:.0f} bytes of memory ({:.1f} GB), and this process "
        "may take {:.1f} GB more; a lower rank needs less",
        *options.rank, needed, needed / 1e9, std::max(memory, 0.0) / 1e9));
  });
}

}  // namespace tenfill
