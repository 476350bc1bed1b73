#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "shard.hpp"
#include "tenfill/buffer.hpp"

// A parameter set passes between the ranks and a file of rank 0 a block at a time, in the order of
// the whole geometry. So no rank needs room for it, and the file suits any number of ranks.

namespace tenfill {

class SetStream {
 public:
  /// `geometry` and `set` are this rank's. The set must outlive this.
  SetStream(const Shard& shard, const Geometry& geometry, std::span<const float> set);

  /// The next block's bytes on rank 0, which are valid until the next call.
  std::string_view next();

  /// Passes over the blocks that are left. It is all that the other ranks have to do.
  void drain();

  struct Block {
    std::size_t offset, size;  ///< In the set of the rank that holds it.
    std::size_t rank;          ///< Or kEveryRank.
  };

 private:
  Team& team_;
  std::vector<Block> blocks_;
  std::size_t done_ = 0;
  std::span<const float> set_;
  Buffer<float> block_;
};

/// This rank's part of the set, whose next floats `read` gives on rank 0.
Buffer<float> scatter_set(const Shard& shard, const Geometry& geometry,
                          const std::function<void(std::span<float>)>& read);

}  // namespace tenfill
