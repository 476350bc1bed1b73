// An error has grown only if it is larger than before both as an amount and as a share of the
// value. Either alone also grows if the new entries merely happen to be large, or small.

#include "fit/follows.hpp"

#include <algorithm>
#include <cmath>

#include "model/modes.hpp"
#include "model/predictor.hpp"
#include "model/rescaling.hpp"
#include "model/scores.hpp"
#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

/// Whether most entries of some id are far off, as those of one service that went down would be.
/// The mean over all entries would hide that.
bool misses_an_id(const Context& context, const Model& model, const TensorPart& part, double mae,
                  double nmae) {
  constexpr double kFarOff = 5;
  constexpr std::uint64_t kLeastMisses = 3;
  // For each mode and id: its entries, and then those of them that are far off.
  std::vector<std::vector<std::uint64_t>> tallies;
  for (const std::vector<std::string>& ids : part.labels) tallies.emplace_back(2 * ids.size());
  const Buffer<Prediction> predictions = Predictor(model, part.labels, context.threads)(part);
  for (std::size_t n = 0; n < predictions.size(); ++n) {
    const Entry& entry = part.entries[n];
    const bool is_far_off = std::abs(predictions[n].value - entry.value) >
                            kFarOff * std::max(mae, nmae * std::abs(entry.value));
    const Cell cell = part.cell(entry);
    for (std::size_t mode = 0; mode < part.modes(); ++mode) {
      std::uint64_t* tally = &tallies[mode][std::size_t{2} * cell[mode]];
      ++tally[0];
      tally[1] += is_far_off ? 1 : 0;
    }
  }
  bool misses = false;
  for (std::vector<std::uint64_t>& tally : tallies) {
    context.team.sum(std::span(tally));
    for (std::size_t at = 0; at < tally.size(); at += 2)
      misses = misses || (tally[at + 1] >= kLeastMisses && 2 * tally[at + 1] > tally[at]);
  }
  return misses;
}

/// Whether the model fits the old entries clearly worse than the earlier one did. Only new entries
/// validate an update, so nothing else would show that.
bool spoils_old_entries(const Context& context, const Model& model, const ModelUpdate& update,
                        const Parts& parts) {
  constexpr double kSample = 200'000;
  constexpr double kMostGrowth = 1.15;
  const double share = kSample / static_cast<double>(parts.train_count);
  Buffer<Entry> old;
  std::ranges::copy_if(parts.train.entries, std::back_inserter(old), [&](const Entry& entry) {
    const auto [i, j, k] = entry.index;
    return to_unit(hash(hash(i, j), k)) < share &&
           !std::ranges::binary_search(update.unseen, entry.index, {}, &Entry::index);
  });
  if (total(context.team, old.size()) == 0) return false;
  std::vector<Member> earlier;
  std::ranges::transform(update.warm, std::back_inserter(earlier), &WarmStart::member);
  Model earlier_model =
      make_model(parts.train.labels, {.dates = DateOrder::kNone}, std::move(earlier));
  earlier_model.timeline = model.timeline;
  earlier_model.bounds = model.bounds;
  const Scores before = score(context, earlier_model, parts.train.with(old));
  const Scores after = score(context, model, parts.train.with(old));
  // The median sees past wild values, and the mean sees the few groups that the median would miss.
  return after.mae > kMostGrowth * before.mae || after.mre > kMostGrowth * before.mre;
}

}  // namespace

bool fits_as_before(const Context& context, const Model& model, const TensorPart& part,
                    const Tuning& before, bool minds_single_ids) {
  constexpr double kMostGrowth = 2;
  const Scores scores = score(context, model, part);
  // A model that was never scored is expected to explain a good part of the spread.
  if (!before.valid_mae)
    return scores.mae <= measure_step(context, part, {}, {{}, true, true}).scales[0] / kMostGrowth;
  const double mae = *before.valid_mae;
  const double nmae = before.valid_nmae.value_or(0);
  const bool has_grown = scores.mae > kMostGrowth * mae && !(scores.nmae <= kMostGrowth * nmae);
  return !has_grown && !(minds_single_ids && misses_an_id(context, model, part, mae, nmae));
}

bool follows(const Context& context, const Model& model, const ModelUpdate& update,
             const Parts& parts) {
  Buffer<Entry> unseen;
  std::ranges::set_difference(update.unseen, parts.split.test, std::back_inserter(unseen), {},
                              &Entry::index, &Entry::index);
  // Without observations, new values of old cells cannot be told from the old values.
  const bool knows_unseen = update.has_all_entries || update.counts.new_entries > 0;
  const TensorPart part = knows_unseen ? parts.train.with(unseen) : parts.train;
  if (update.warm.empty() || total(context.team, part.entries.size()) == 0) return true;

  return !spoils_old_entries(context, model, update, parts) &&
         fits_as_before(context, model, part, update.warm.front().member.tuning,
                        /*minds_single_ids=*/true);
}

}  // namespace tenfill
