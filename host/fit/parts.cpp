#include "fit/parts.hpp"

#include <algorithm>
#include <limits>

#include "data/labels.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

std::size_t run_length(const TrainOptions& options, const Labels& labels) {
  constexpr std::size_t kRunsPerSeries = 20;
  if (options.holdout != Holdout::kRuns) return 0;
  return options.run_length.value_or(
      std::max<std::size_t>(2, labels.back().size() / kRunsPerSeries));
}

Parts hold_out(const Context& context, TrainingData& data, const Shard& shard,
               const TrainOptions& options, const GapProfile* gaps, std::vector<bool> eligible) {
  Tensor& tensor = data.tensor;
  const double valid_share = data.valid.given ? 0 : data.valid.share;
  const double test_share = data.test.given ? 0 : data.test.share;
  if (!(valid_share >= 0 && test_share >= 0 && valid_share + test_share < 1))
    throw InputError("the held-out shares must not be negative, and must leave some for training");
  if (tensor.entries.size() > std::numeric_limits<std::uint32_t>::max())
    throw InputError("training takes at most 4,294,967,295 entries in a process");

  Holdout holdout = options.holdout.value_or(Holdout::kGaps);
  if (holdout == Holdout::kGaps && gaps == nullptr) holdout = Holdout::kCells;
  Split split =
      split_entries(tensor,
                    {valid_share, test_share, options.seed, holdout,
                     run_length(options, tensor.labels), std::move(eligible), data.rotation, gaps},
                    context.threads);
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
          tensor.schema};
}

}  // namespace tenfill
