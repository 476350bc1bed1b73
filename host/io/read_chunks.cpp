#include "io/read_chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "runtime/collectives.hpp"
#include "runtime/parallel.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Takes every `every`th chunk from `first` on, and passes over the others.
std::vector<Parsed> parse_chunks(ChunkReader& chunks, std::size_t workers, const ParseChunk& parse,
                                 std::size_t first = 0, std::size_t every = 1) {
  std::mutex mutex;
  std::vector<Parsed> results;
  parallel_for(workers, static_cast<int>(workers), [&](std::size_t worker) {
    Buffer<char> buffer;
    while (const std::optional<Chunk> chunk = chunks.next(buffer)) {
      if (chunk->number % every != first) continue;
      Parsed parsed = parse(worker, *chunk);
      if (parsed.fault.empty()) parsed.fault = chunk->failure;
      if (!parsed.fault.empty()) chunks.stop();
      const std::scoped_lock lock(mutex);
      if (chunk->number >= results.size()) results.resize(chunk->number + 1);
      results[chunk->number] = std::move(parsed);
    }
  });
  return results;
}

bool is_faulty(const Parsed& parsed) { return !parsed.fault.empty(); }

/// Each rank has the results of its own chunks, at their places among all.
std::vector<std::size_t> number_lines(Team& team, ByteSource& source, std::size_t line,
                                      std::vector<Parsed> results) {
  results.resize(std::ranges::max(of_each_rank(team, results.size())));
  std::vector<std::uint64_t> lines(results.size());
  std::ranges::transform(results, lines.begin(), &Parsed::lines);
  team.sum(std::span(lines));
  const std::size_t own_fault = std::ranges::find_if(results, is_faulty) - results.begin();
  const std::size_t fault = std::ranges::min(of_each_rank(team, own_fault));

  std::vector<std::size_t> first_lines;
  for (std::size_t chunk = 0; chunk <= fault && chunk < lines.size(); ++chunk) {
    first_lines.push_back(line);
    line += lines[chunk];
  }
  together(team, [&] {
    if (own_fault != fault || fault == results.size()) return;
    throw InputError(
        fmt::format("{}:{}: {}", source.name(), line,
                    source.proves_damaged() ? source.failure() : results[fault].fault));
  });
  return first_lines;
}

/// The start of the line that holds the byte at `place`, if that is near and not before `least`.
std::size_t line_start(ByteSource& source, std::size_t least, std::size_t place) {
  const std::size_t from = place - std::min(place - least, kChunkBytes);
  source.select(from, place);
  return from + whole_records(source.peek(place - from), kBlanks);
}

/// What a rank has made of its range of bytes.
struct ParsedRange {
  std::size_t begin, end;  ///< Of its whole records.
  bool faulty;
};

/// Up to the first fault, each range must begin where the one before it ends. Returns the ranks up
/// to that fault, or nothing if there is a gap.
std::optional<std::size_t> joining_ranges(const std::vector<ParsedRange>& ranges) {
  for (std::size_t rank = 1; rank < ranges.size(); ++rank) {
    if (ranges[rank - 1].faulty) return rank;
    if (ranges[rank].begin != ranges[rank - 1].end) return std::nullopt;
  }
  return ranges.size();
}

// A quoted field may hold line ends, so only the text before a byte tells where its record starts.
// Each rank guesses at the start of a line, and reads again if the rank before it ends elsewhere.
std::vector<Parsed> parse_own_range(Team& team, ByteSource& source, std::size_t size,
                                    Chunking chunking, std::size_t workers,
                                    const std::function<void()>& begin, const ParseChunk& parse) {
  const std::size_t rank = team.rank();
  const std::size_t first = std::min(source.position(), size);
  const auto cut = [&](std::size_t n) { return first + (size - first) * n / team.size(); };
  chunking.is_cut = rank + 1 < team.size();
  std::vector<Parsed> results;
  const auto parse_from = [&](std::size_t start) {
    begin();
    source.select(start, cut(rank + 1));
    ChunkReader chunks(source, chunking);
    results = parse_chunks(chunks, workers, parse);
    return ParsedRange{start, cut(rank + 1) - chunks.left_out(),
                       std::ranges::any_of(results, is_faulty)};
  };
  for (ParsedRange own = parse_from(line_start(source, first, cut(rank)));;) {
    const std::vector<ParsedRange> ranges = joined<ParsedRange>(team, {&own, 1});
    if (const auto joining = joining_ranges(ranges))
      return rank < *joining ? results : std::vector<Parsed>();
    if (rank > 0 && !ranges[rank - 1].faulty && ranges[rank - 1].end != own.begin)
      own = parse_from(ranges[rank - 1].end);
  }
}

}  // namespace

std::vector<std::size_t> read_chunks(ByteSource& source, const Chunking& chunking,
                                     std::size_t workers, const ParseChunk& parse) {
  return read_own_chunks(Team::alone(), source, chunking, workers, [] {}, parse).first_lines;
}

ChunkLines read_own_chunks(Team& team, ByteSource& source, const Chunking& chunking,
                           std::size_t workers, const std::function<void()>& begin,
                           const ParseChunk& parse) {
  std::vector<Parsed> results;
  std::size_t first_chunk = 0;
  if (const auto size = source.plain_size(); size && team.size() > 1) {
    results = parse_own_range(team, source, *size, chunking, workers, begin, parse);
    const std::vector<std::uint64_t> counts = of_each_rank(team, results.size());
    for (const std::uint64_t count : std::span(counts).first(team.rank())) first_chunk += count;
    results.insert(results.begin(), first_chunk, {});
  } else {
    begin();
    ChunkReader chunks(source, chunking);
    results = parse_chunks(chunks, workers, parse, team.rank(), team.size());
  }
  return {number_lines(team, source, chunking.first_line, std::move(results)), first_chunk};
}

}  // namespace tenfill
