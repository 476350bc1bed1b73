#include "fit/set_stream.hpp"

#include "runtime/collectives.hpp"

namespace tenfill {
namespace {

std::vector<SetStream::Block> blocks_of(const Shard& shard, const Geometry& geometry) {
  constexpr std::size_t kMostFloats = 1 << 20;
  const std::size_t stride = geometry.stride();
  std::vector<SetStream::Block> blocks;
  const auto add = [&](RowSpan rows, std::size_t rank) {
    for (std::size_t at = rows.first * stride; at < rows.end() * stride; at += kMostFloats)
      blocks.push_back({at, std::min(kMostFloats, rows.end() * stride - at), rank});
  };
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (axis != shard.axis()) {
      add(geometry.rows_of(axis), kEveryRank);
      continue;
    }
    std::size_t own_row = geometry.first_row(axis);
    for (const auto& [rows, rank] : shard.pieces()) {
      add({own_row, rows.count}, rank);
      if (rank == shard.team().rank()) own_row += rows.count;
    }
  }
  return blocks;
}

template <class Float>
std::span<Float> held_part(std::span<Float> set, const SetStream::Block& block, const Team& team) {
  const bool holds = block.rank == kEveryRank || block.rank == team.rank();
  return holds ? set.subspan(block.offset, block.size) : std::span<Float>();
}

}  // namespace

SetStream::SetStream(const Shard& shard, const Geometry& geometry, std::span<const float> set)
    : team_(shard.team()), blocks_(blocks_of(shard, geometry)), set_(set) {}

std::string_view SetStream::next() {
  const Block& block = blocks_.at(done_++);
  block_.resize(team_.leads() ? block.size : 0);
  pass_on(team_, block.rank == kEveryRank ? 0 : block.rank, as_bytes(held_part(set_, block, team_)),
          0, as_writable_bytes(std::span(block_)));
  return {reinterpret_cast<const char*>(block_.data()), block_.size() * sizeof(float)};
}

void SetStream::drain() {
  while (done_ < blocks_.size()) next();
}

Buffer<float> scatter_set(const Shard& shard, const Geometry& geometry,
                          const std::function<void(std::span<float>)>& read) {
  Team& team = shard.team();
  Buffer<float> set(geometry.size(), 0.0F);
  Buffer<float> floats;
  for (const SetStream::Block& block : blocks_of(shard, geometry)) {
    if (team.leads()) {
      floats.resize(block.size);
      read(floats);
    }
    pass_on(team, 0, as_bytes(std::span(floats)), block.rank,
            as_writable_bytes(held_part<float>(set, block, team)));
  }
  return set;
}

}  // namespace tenfill
