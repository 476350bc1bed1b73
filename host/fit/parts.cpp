#include "fit/parts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/labels.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

namespace {

std::size_t slices_of_future(const TrainOptions& options, const HeldOut& test,
                             const Timeline* timeline) {
  if (timeline == nullptr)
    throw InputError("⟦holdout future⟧ needs data with a time, which ⟦time⟧ can name");
  if (test.given || test.share == 0)
    throw InputError(
        "⟦holdout future⟧ splits the test entries off, so it needs a share for them, and no "
        "⟦test⟧");
  const auto [first, last] = std::ranges::minmax(timeline->ticks);
  const std::size_t ticks = (last - first + 1) * (timeline->slot_mode ? timeline->period : 1);
  if (options.run_length >= ticks)
    throw InputError("⟦run-length⟧ would leave no slice to train on");
  return options.run_length.value_or(
      std::max<std::size_t>(1, std::llround(test.share * static_cast<double>(ticks))));
}

std::size_t run_length(const TrainOptions& options, const TrainingData& data,
                       const Timeline* timeline) {
  constexpr std::size_t kRunsPerSeries = 20;
  if (options.holdout == Holdout::kFuture) return slices_of_future(options, data.test, timeline);
  if (options.holdout != Holdout::kRuns) return 0;
  return options.run_length.value_or(
      std::max<std::size_t>(2, data.tensor.labels.back().size() / kRunsPerSeries));
}

}  // namespace

Parts hold_out(const Context& context, TrainingData& data, const Shard& shard,
               const TrainOptions& options, const GapProfile* gaps, std::vector<bool> eligible,
               const Timeline* timeline) {
  Tensor& tensor = data.tensor;
  const double valid_share = data.valid.given ? 0 : data.valid.share;
  const double test_share = data.test.given ? 0 : data.test.share;
  if (!(valid_share >= 0 && test_share >= 0 && valid_share + test_share < 1))
    throw InputError("the held-out shares must not be negative, and must leave some for training");
  if (tensor.entries.size() > std::numeric_limits<std::uint32_t>::max())
    throw InputError("training takes at most 4,294,967,295 entries in a process");

  Holdout holdout = options.holdout.value_or(Holdout::kGaps);
  if (holdout == Holdout::kGaps && gaps == nullptr) holdout = Holdout::kCells;
  const std::size_t length = run_length(options, data, timeline);
  Split split = split_entries(context, tensor,
                              {valid_share, test_share, options.seed, holdout, length,
                               std::move(eligible), data.rotation, gaps, timeline});
  // A handful of entries may all have been drawn.
  if (total(context.team, split.train.size()) == 0) {
    undo_split(split, context.threads);
    split = {.train = tensor.entries};
  }
  const TensorPart valid =
      data.valid.given ? TensorPart(*data.valid.given) : TensorPart(tensor, split.valid);
  const TensorPart test =
      data.test.given ? TensorPart(*data.test.given) : TensorPart(tensor, split.test);
  return {shard,
          split,
          {tensor, split.train},
          valid,
          test,
          total(context.team, split.train.size()),
          total(context.team, valid.entries.size()),
          total(context.team, test.entries.size()),
          holdout,
          gaps,
          tensor.schema,
          length};
}

}  // namespace tenfill
