#include "fit/update.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "correction/layout.hpp"
#include "data/bins.hpp"
#include "data/deal.hpp"
#include "data/decimal.hpp"
#include "data/merge_entries.hpp"
#include "data/spellings.hpp"
#include "fit/options.hpp"
#include "io/wide_rows.hpp"
#include "model/check.hpp"
#include "model/view.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

Schema joint_schema(Schema schema, const Schema& of_model) {
  if (schema.bin_seconds != of_model.bin_seconds)
    throw InputError("the data must be binned as the model was; leave out ⟦bin⟧");
  if (!schema.zone.empty() && schema.zone != of_model.zone)
    throw InputError("the times must be on the model's clock; leave out ⟦zone⟧");
  if (schema.bin_seconds != 0 && schema.time_mode &&
      of_model.time_mode.value_or(*schema.time_mode) != schema.time_mode)
    throw InputError("the same id must be binned as in the model; leave out ⟦time⟧");
  if ((!schema.has_names() && schema.value_name.empty()) || of_model.is_wide() ||
      schema.is_wide()) {
    schema.id_names = of_model.id_names;
    schema.value_name = of_model.value_name;
  }
  if (schema.dates == DateOrder::kAuto) schema.dates = of_model.dates;
  if (!schema.time_mode && !schema.is_timeless) schema.time_mode = of_model.time_mode;
  schema.zone = of_model.zone;
  schema.is_signed = schema.is_signed || of_model.is_signed;
  schema.has_local_days = schema.has_local_days || of_model.has_local_days;
  schema.wide_columns = of_model.is_wide()
                            ? with_further_ids(of_model.wide_columns, schema.wide_columns)
                            : std::vector<std::string>();
  return schema;
}

std::vector<std::string> joint_ids(std::vector<std::string> old,
                                   const std::vector<std::string>& more) {
  if (!std::ranges::is_sorted(old, label_less)) std::ranges::sort(old, label_less);
  std::vector<std::string> all;
  std::ranges::set_union(old, more, std::back_inserter(all), label_less);
  return all;
}

/// A query may match 3.1 by the value of 3.10. But to train on it under that id could merge two
/// things for good, so here it takes the user's word, or a column that shows what its ids are.
Ids rule_for_new_ids(const Model& model, const Tensor& tensor, std::size_t mode) {
  if (tensor.schema.ids != Ids::kAuto) return tensor.schema.ids;
  const std::vector<Ids>& kinds = tensor.notes.id_kinds;
  const Ids kind = mode < kinds.size() ? kinds[mode] : Ids::kValue;
  const std::vector<std::string>& old = model.modes[mode].labels;
  if (kind != Ids::kAuto) return kind;
  const std::vector<std::string> all = joint_ids(old, tensor.labels[mode]);
  const auto twins = find_twins(all);
  if (!twins || !parse_numeric_id(all.back()) || find_twins(old)) return Ids::kText;
  throw InputError(
      fmt::format("{}: with those of the model, {}", tensor.notes.source, twins_refusal(*twins)));
}

Labels joint_labels(const Model& model, const Tensor& tensor) {
  Labels all;
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode)
    all.push_back(joint_ids(model.modes[mode].labels, tensor.labels[mode]));
  return all;
}

/// Brings the tensor's schema, labels and text together with the model's.
void join_descriptions(const Context& context, const Model& model, Tensor& tensor) {
  std::vector<Ids> rules;
  while (rules.size() < model.modes.size())
    rules.push_back(rule_for_new_ids(model, tensor, rules.size()));
  Schema schema = joint_schema(tensor.schema, model.schema);
  tensor.wide_text = model.observations
                         ? join_wide_texts(model.observations->wide_text, model.schema,
                                           std::move(tensor.wide_text), tensor.schema)
                         : WideText();
  if (tensor.schema.is_wide()) rules[kSeriesMode] = Ids::kText;
  respell(context, tensor, model.labels(), rules);
  if (schema.is_wide())
    schema.wide_columns = with_further_ids(schema.wide_columns, tensor.labels[kSeriesMode]);
  tensor.schema = std::move(schema);
  widen(tensor, joint_labels(model, tensor), context.threads);
  fill_bins(tensor, context.threads);
}

/// Gives the tensor the prefixes of the old entries too, and returns the map for their indices.
RowMap join_prefixes(const Model& model, const Observations& old, Tensor& tensor) {
  std::vector<Cell> mapped;
  RowMap to_tensor =
      add_prefixes(match_labels(model.labels(), tensor.labels), old.prefixes, mapped);
  std::vector<Cell> prefixes;
  std::ranges::set_union(mapped, tensor.prefixes, std::back_inserter(prefixes));
  std::ranges::transform(mapped, to_tensor.rows[0].begin(), CellPlaces(prefixes));
  set_prefixes(tensor, std::move(prefixes));
  return to_tensor;
}

/// Every rank has all old entries, and starts with an equal share. Both lists are then dealt out.
MergedEntries merge_in_team(const Context& context, std::span<const Entry> all_old,
                            const RowMap& to_tensor, Tensor& tensor, Shard& shard) {
  const Team& team = context.team;
  const std::size_t begin = all_old.size() * team.rank() / team.size();
  const std::size_t end = all_old.size() * (team.rank() + 1) / team.size();
  Tensor old = {
      .labels = tensor.labels,
      .entries =
          merge_entries(all_old.subspan(begin, end - begin), to_tensor, {}, context.threads).all,
      .prefixes = tensor.prefixes};
  const bool old_is_larger = all_old.size() > total(context.team, tensor.entries.size());
  Tensor& larger = old_is_larger ? old : tensor;
  shard = deal_out(context, larger);
  deal_alike(context, shard, larger, old_is_larger ? tensor : old);
  return merge_entries(old.entries, match_rows(TensorPart(old), TensorPart(tensor)), tensor.entries,
                       context.threads);
}

void merge_observations(const Context& context, const Model& model, const Observations& old,
                        Buffer<Entry>* spare, Tensor& tensor, ModelUpdate& update) {
  const std::size_t old_count = old.entries.size();
  const RowMap to_tensor = join_prefixes(model, old, tensor);
  auto [all, unseen] =
      context.team.size() > 1
          ? merge_in_team(context, old.entries, to_tensor, tensor, update.shard)
          : merge_entries(old.entries, to_tensor, tensor.entries, context.threads, spare);
  update.unseen = std::move(unseen);
  for (const Index& index : model.correction ? model.correction->wild : std::vector<Index>()) {
    if (!std::ranges::binary_search(update.unseen, to_tensor(index), {}, &Entry::index))
      update.wild.push_back(to_tensor(index));
  }
  const std::size_t changed =
      old_count + total(context.team, update.unseen.size()) - total(context.team, all.size());
  if (changed > 0 && (tensor.schema.bin_seconds != 0 || tensor.schema.merge == Merge::kSum)) {
    tensor.notes.cautions.push_back(
        fmt::format("cells that the model had are replaced, and not added to: {}; the data must "
                    "have all rows of such a cell",
                    changed));
  }
  tensor.entries = std::move(all);
  tensor.readers &= old.readers;
}

/// For each mode and each id of `labels`, whether the model has trained it.
std::vector<std::vector<bool>> trained_ids(const Model& model, const Labels& labels) {
  std::vector<std::vector<bool>> trained(labels.size());
  for (std::size_t n = 0; n < labels.size(); ++n) {
    const Mode& mode = model.modes[n];
    for (const std::uint32_t id : match_ids(labels[n], mode.labels))
      trained[n].push_back(id != kUnknownRow && mode.is_trained(id));
  }
  return trained;
}

Buffer<Entry> entries_with_new_ids(const Model& model, const Tensor& tensor) {
  const std::vector<std::vector<bool>> trained = trained_ids(model, tensor.labels);
  Buffer<Entry> entries;
  std::ranges::copy_if(tensor.entries, std::back_inserter(entries), [&](const Entry& entry) {
    const Cell cell = cell_of(entry, tensor);
    for (std::size_t mode = 0; mode < trained.size(); ++mode) {
      if (!trained[mode][cell[mode]]) return true;
    }
    return false;
  });
  return entries;
}

/// For each mode, the ids that have a frozen row.
std::vector<std::size_t> count_kept_ids(const WarmStart& start, const Labels& labels) {
  std::vector<std::size_t> counts(labels.size());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const Groups& rows = start.member.view.axes[axis];
    for (const std::size_t mode : rows.modes) {
      std::vector<bool> is_kept(labels[mode].size());
      for (std::size_t id = 0; id < rows.of_times.size(); ++id)
        is_kept[id] = start.frozen[axis][rows.of_times[id]];
      for (std::size_t row = 0; row < start.frozen[axis].size() && rows.fold == Fold::kNone;
           ++row) {
        if (start.frozen[axis][row]) is_kept[ids_of_group(rows, row)[mode]] = true;
      }
      counts[mode] = std::max<std::size_t>(counts[mode], std::ranges::count(is_kept, true));
    }
  }
  return counts;
}

/// The view, the form and the rank were chosen for fewer or other entries, or the options ask for
/// others.
bool has_outgrown(const Model& model, std::size_t entries, std::size_t unseen,
                  const TrainOptions& options) {
  constexpr std::size_t kEntriesForOneNew = 5;
  // Each fresh fit follows growth by a fixed share, so all of them cost in proportion to the
  // entries. A correction makes up for old choices, and so can wait for a doubling.
  const std::size_t if_large = model.correction ? 2 : 3;
  const std::size_t entries_for_one_since =
      entries < kLeastEntriesToHurry ? kEntriesForOneNew : if_large;
  const std::vector<Member>& members = model.members;
  const Member& member = members.front();
  const bool has_signs =
      std::ranges::any_of(members, [](const Member& one) { return one.tuning.is_signed; });
  const std::size_t since_choice =
      entries - std::min(entries, member.tuning.chosen_on.value_or(entries));
  const std::size_t rank = member.factors.term_rank();
  return kEntriesForOneNew * unseen >= entries || entries_for_one_since * since_choice >= entries ||
         rank == 0 || (options.form != Form::kAuto && options.form != member.factors.form()) ||
         options.rank.value_or(rank) != rank || (has_signs && !allows_signs(options));
}

/// Sets the update's timeline and correction. Gives false if the new ids have outgrown them.
bool carry_time_over(const Context& context, const Model& model, const Tensor& tensor,
                     const TrainOptions& options, ModelUpdate& update) {
  const std::vector<std::size_t> sizes = sizes_of(tensor.labels);
  if ((model.timeline || model.correction) && !SeriesKeys::can_number(sizes)) return false;
  if (model.timeline) {
    update.timeline = carry_over(*model.timeline, model.labels(), tensor.labels);
    if (!update.timeline) return false;
  }
  if (!model.correction || options.factors_only) return true;
  Correction& correction = update.correction.emplace(*model.correction);
  correction.transform =
      with_ids(correction.transform, match_labels(model.labels(), tensor.labels), sizes);
  return is_affordable(Layout(sizes, update.timeline, correction),
                       total(context.team, tensor.entries.size()));
}

}  // namespace

std::vector<bool> ModelUpdate::unseen_flags(const Tensor& tensor) const {
  std::vector<bool> flags(tensor.entries.size());
  for (std::size_t n = 0, found = 0; n < flags.size() && found < unseen.size(); ++n) {
    flags[n] = tensor.entries[n].index == unseen[found].index;
    if (flags[n]) ++found;
  }
  return flags;
}

ModelUpdate add_to_model(const Context& context, const Model& model, Buffer<Entry>* spare,
                         Tensor& tensor, const TrainOptions& options) {
  check_sizes(model);
  require_modes(tensor.labels.size(), model.modes.size());
  join_descriptions(context, model, tensor);

  ModelUpdate update = {.has_all_entries = model.observations.has_value(),
                        .earlier_bounds = model.bounds,
                        .earlier_calibrations = model.calibrations};
  if (model.observations) {
    merge_observations(context, model, *model.observations, spare, tensor, update);
  } else {
    update.shard = deal_out(context, tensor);
    update.unseen = entries_with_new_ids(model, tensor);
  }
  TrainReport::Continuation& counts = update.counts;
  for (std::size_t mode = 0; mode < model.modes.size(); ++mode)
    counts.new_ids.push_back(tensor.labels[mode].size() - model.modes[mode].labels.size());
  counts.kept_ids.resize(model.modes.size());
  counts.new_entries = total(context.team, update.unseen.size());
  const bool keeps_order = carry_time_over(context, model, tensor, options, update);
  if (!keeps_order && !update.has_all_entries) {
    throw InputError(fmt::format("{}: some of its times have no order among those of the model",
                                 tensor.notes.source));
  }
  if (update.has_all_entries &&
      (!keeps_order || has_outgrown(model, total(context.team, tensor.entries.size()),
                                    counts.new_entries, options)))
    return update;

  const IdMap ids = match_labels(model.labels(), tensor.labels);
  if (model.timeline) {
    const std::size_t mode = model.timeline->mode;
    update.earlier_time_counts.resize(tensor.labels[mode].size());
    for (std::size_t id = 0; id < model.modes[mode].counts.size(); ++id)
      update.earlier_time_counts[ids.ids[mode][id]] = model.modes[mode].counts[id];
  }
  for (const Member& member : model.members) {
    WarmStart& warm = update.warm.emplace_back(
        warm_start_from(context, member, ids, TensorPart(tensor), update.timeline));
    if (!update.has_all_entries)
      warm.frozen = rows_not_covered(context, warm.member, TensorPart(tensor));
  }
  if (!update.has_all_entries) counts.kept_ids = count_kept_ids(update.warm.front(), tensor.labels);
  return update;
}

}  // namespace tenfill
