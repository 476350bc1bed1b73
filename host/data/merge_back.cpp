#include "data/merge_back.hpp"

#include <cstring>

#include "data/cells.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {

// Where the two places overlap, it goes in waves that do not.
void shift_entries(std::span<const Entry> from, Entry* to, int threads) {
  constexpr std::size_t kGrain = 1 << 14;
  const bool goes_up = from.data() < to;
  const auto distance = static_cast<std::size_t>(goes_up ? to - from.data() : from.data() - to);
  if (distance == 0 || from.empty()) return;
  if (distance < 2 * kGrain) {
    std::memmove(to, from.data(), from.size_bytes());
    return;
  }
  for (std::size_t done = 0; done < from.size(); done += distance) {
    const std::size_t count = std::min(distance, from.size() - done);
    const std::size_t first = goes_up ? from.size() - done - count : done;
    parallel_ranges(count, kGrain, threads, [&](std::size_t begin, std::size_t end) {
      std::ranges::copy(from.subspan(first + begin, end - begin), to + first + begin);
    });
  }
}

// Each thread takes a range of the main list, and those of the others that sort among it.
void merge_back(std::span<Entry> main, std::span<const Entry> second, std::span<const Entry> third,
                int threads) {
  if (second.empty() && third.empty()) return;
  const std::size_t ranges = main.empty() ? 1 : thread_count(threads);
  const auto start_of = [&](std::size_t n) { return main.size() * n / ranges; };
  const auto among = [&](std::span<const Entry> part, std::size_t n) {
    const auto bound = [&](std::size_t range) {
      if (range == 0 || range == ranges) return range == 0 ? part.begin() : part.end();
      return std::ranges::lower_bound(part, main[start_of(range)], kComesBefore);
    };
    return std::span(bound(n), bound(n + 1));
  };
  std::vector<Buffer<Entry>> others(ranges);
  parallel_for(ranges, threads, [&](std::size_t n) {
    others[n].resize(among(second, n).size() + among(third, n).size());
    std::ranges::merge(among(second, n), among(third, n), others[n].begin(), kComesBefore);
  });

  // Each range moves to the start of its final place, and is then merged from its end.
  std::vector<Entry*> places(ranges);
  std::size_t room = second.size() + third.size();
  for (std::size_t n = ranges; n-- > 0;) {
    room -= others[n].size();
    places[n] = main.data() + start_of(n) + room;
    shift_entries(main.subspan(start_of(n), start_of(n + 1) - start_of(n)), places[n], threads);
  }
  parallel_for(ranges, threads, [&](std::size_t n) {
    Entry* const entries = places[n];
    std::size_t kept = start_of(n + 1) - start_of(n);
    for (std::size_t added = others[n].size(); added > 0; --added) {
      const Entry entry = others[n][added - 1];
      for (; kept > 0 && kComesBefore(entry, entries[kept - 1]); --kept)
        entries[kept + added - 1] = entries[kept - 1];
      entries[kept + added - 1] = entry;
    }
  });
}

}  // namespace tenfill
