#pragma once

#include <span>

#include "data/labels.hpp"

namespace tenfill {

struct MergedEntries {
  Buffer<Entry> all;     ///< In order. A cell that both lists have takes the added value.
  Buffer<Entry> unseen;  ///< The added ones that the old lack, or have with another value.
};

/// Both lists must be in order, and `to_added` must keep that of the old entries, whose indices it
/// maps. It reads and writes each old entry once. If `owner` holds the old entries, and has room
/// for the others, they are merged there and taken from it. That spares the time that new memory
/// takes.
MergedEntries merge_entries(std::span<const Entry> old, const RowMap& to_added,
                            std::span<const Entry> added, int threads,
                            Buffer<Entry>* owner = nullptr);

}  // namespace tenfill
