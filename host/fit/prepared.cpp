#include "fit/prepared.hpp"

#include <algorithm>

#include "data/deal.hpp"
#include "model/extremes.hpp"
#include "model/grouping.hpp"

namespace tenfill {
namespace {

/// The entries with the view's rows and values. `labels` are those that the view refers to. An
/// entry is left out if it is one of `wild`, or has no row.
Buffer<Entry> through_view(const TensorPart& part, const Labels& labels, const View& view,
                           const std::vector<Entry>& wild, int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  const IdMap to_labels = match_labels(part.labels, labels);
  const RowFinder rows_of(view);
  const LevelFinder level_of(view.transform);
  Buffer<Entry> viewed(part.entries.size());
  parallel_ranges(viewed.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    Cell cell{};
    for (std::size_t n = begin; n < end; ++n) {
      const Entry& entry = part.entries[n];
      part.read_cell(entry, cell);
      for (std::size_t mode = 0; mode < part.modes(); ++mode)
        cell[mode] = to_labels.ids[mode][cell[mode]];
      const double value = level_of(cell).to_view(entry.value);
      viewed[n] = {rows_of(cell), static_cast<float>(view.takes_root ? signed_root(value) : value)};
      if (!wild.empty() && std::ranges::binary_search(wild, entry.index, {}, &Entry::index))
        viewed[n].index[0] = kUnknownRow;
    }
  });
  std::erase_if(viewed, [](const Entry& entry) { return !is_known(entry.index); });
  return viewed;
}

}  // namespace

Prepared::Prepared(const Context& context, const Parts& parts, const Presentation& presentation,
                   std::uint64_t seed) {
  const View& view = presentation.view;
  const Labels& labels = parts.train.labels;
  std::vector<Entry> wild_in_valid;
  if (presentation.drops_wild_values) {
    wild_ = wild_entries(context, parts.train.with(parts.seen_entries()), view.transform);
    const bool is_given = &parts.valid.labels != &labels;
    wild_in_valid = is_given ? wild_entries(context, parts.valid, {}) : wild_;
  }
  Buffer<Entry> valid = through_view(parts.valid, labels, view, wild_in_valid, context.threads);
  take_training(context, parts, parts.split.train, presentation, std::nullopt);
  take_validation(context, std::move(valid));

  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::uint64_t> whole =
        seeds_of_rows(group_labels(view.axes[axis], labels), axis, seed);
    seeds_[axis].resize(problem_.geometry.shape[axis]);
    for (std::size_t row = 0; row < own_rows(axis); ++row)
      seeds_[axis][row] = whole[whole_row(axis, row)];
  }
}

Prepared::Prepared(const Context& context, const Parts& parts, const Presentation& presentation,
                   const Footing& footing) {
  if (presentation.drops_wild_values)
    wild_ =
        wild_entries(context, parts.train.with(parts.all_entries()), presentation.view.transform);
  take_training(context, parts, parts.all_entries(), presentation, footing.shard);
  problem_.set_unit(footing.unit);
}

Prepared::~Prepared() { problem_.shard.to_whole_rows(borrowed_); }

void Prepared::take_training(const Context& context, const Parts& parts, std::span<Entry> entries,
                             const Presentation& presentation, std::optional<Shard> shard) {
  const View& view = presentation.view;
  const TensorPart part = parts.train.with(entries);
  const Shape shape = shape_of(view, sizes_of(part.labels));
  // A fit shares the fewest rows if the longest axis is cut, even if that cuts through the series.
  const bool is_dealt_out = part.modes() <= kAxes && view.axes == plain_view(part.modes()).axes &&
                            (parts.shard.is_whole() || parts.shard.axis() == longest_axis(shape));
  if (is_dealt_out) shard = parts.shard;
  if (is_dealt_out && is_plain_view(view, part.modes()) && wild_.empty()) {
    borrowed_ = entries;
  } else {
    train_ = through_view(part, part.labels, view, wild_, context.threads);
    if (!shard) shard = cut_axis(context.team, shape, longest_axis(shape), train_);
    move_to_owners(*shard, ranks_of_rows(*shard), train_);
    entries = train_;
  }
  places_ = shard->places();
  shard->to_own_rows(entries);
  problem_ = make_problem({shard->own(shape)}, entries, context.threads, *shard);
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::vector<std::size_t>& modes = view.axes[axis].modes;
    if (modes.size() == 1 && modes[0] == parts.schema.time_mode) problem_.time_axis = axis;
  }

  if (presentation.frozen[0].empty()) return;
  problem_.frozen.resize(problem_.geometry.rows());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    for (std::size_t row = 0; row < own_rows(axis); ++row)
      problem_.frozen[problem_.geometry.first_row(axis) + row] =
          presentation.frozen[axis][whole_row(axis, row)];
  }
}

// Only entries whose three rows are trained say anything about the settings.
void Prepared::take_validation(const Context& context, Buffer<Entry> viewed) {
  const Shard& shard = problem_.shard;
  valid_ = std::move(viewed);
  move_to_owners(shard, ranks_of_rows(shard), valid_);
  shard.to_own_rows(valid_);
  const std::vector<bool> is_trained = problem_.trained_rows();
  const Shape first = {0, problem_.geometry.first_row(1), problem_.geometry.first_row(2)};
  const auto has_untrained_row = [&](const Entry& entry) {
    const auto [i, j, k] = entry.index;
    return !is_trained[i] || !is_trained[first[1] + j] || !is_trained[first[2] + k];
  };
  if (std::ranges::count(is_trained, false) > 0) std::erase_if(valid_, has_untrained_row);
  problem_.valid = valid_;
  problem_.valid_elsewhere = total(context.team, valid_.size()) - valid_.size();
}

}  // namespace tenfill
