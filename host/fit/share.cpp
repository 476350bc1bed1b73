#include "fit/share.hpp"

#include "data/deal.hpp"

namespace tenfill {

Share::Share(Team& team, TrainingData& data, int threads) {
  if (team.size() == 1) return;
  shard_ = deal_out(team, data.tensor, threads);
  for (HeldOut* part : {&data.valid, &data.test}) {
    if (part->given) deal_alike(shard_, data.tensor.labels, *part->given, threads);
  }
}

void Share::narrow(Tensor& tensor, int threads) {
  if (shard_.is_whole()) return;
  std::vector<std::string> labels = keep_own_rows(shard_, tensor, threads);
  if (shard_.team().leads()) labels_ = std::move(labels);
}

Model Share::gather(Model own) {
  if (shard_.is_whole()) return own;
  const std::size_t mode = shard_.axis();
  const std::size_t rows = own.labels[mode].size();
  const auto widen = [&](auto& items) { items = gather_rows(shard_, items, items.size() / rows); };
  own.labels[mode] = std::move(labels_);
  widen(own.factors[mode]);
  widen(own.biases[mode]);
  widen(own.cp_factors[mode]);
  widen(own.counts[mode]);
  return shard_.team().leads() ? std::move(own) : Model();
}

std::optional<TrainReport::Sharing> Share::report(std::size_t entries, const Team::Traffic& before,
                                                  int threads) const {
  if (shard_.is_whole()) return std::nullopt;
  Team& team = shard_.team();
  const Team::Traffic now = team.traffic();
  const TrainReport::Sharing::Rank own = {
      .entries = entries,
      .rows = shard_.own_rows(),
      .threads = static_cast<std::size_t>(thread_count(threads)),
      .traffic = {now.bytes - before.bytes, now.waiting_seconds - before.waiting_seconds,
                  now.exchanging_seconds - before.exchanging_seconds}};
  return {{shard_.axis(), joined(team, std::span(&own, 1))}};
}

}  // namespace tenfill
