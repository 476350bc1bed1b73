// For each shape, every series is cut into pieces of that length, and some of them are drawn. The
// series that share a gap draw alike. Piece n is drawn if the fraction of (start + n x the golden
// ratio) is small: those fractions spread more evenly than random ones, so that even a shape with
// few pieces gets about its share.

#include "data/gap_pieces.hpp"

#include <cmath>

namespace tenfill {
namespace {

/// Users also ask for cells that are not in any long gap, so single ones get at least this share.
constexpr double kLeastSingles = 0.3;

/// A shape whose pieces are so large that hardly any would be drawn is made shorter.
constexpr double kLeastPieces = 4;

struct Cut {
  std::uint32_t length, shared_modes;
  std::uint64_t drawn_below;
  bool follows_days;  ///< Whether its pieces are whole days.
  double inverse = 1.0 / length;

  /// tick / length, which a multiplication gives sooner.
  std::uint32_t piece_of(std::uint32_t tick) const {
    return static_cast<std::uint32_t>((tick + 0.5) * inverse);
  }
};

std::vector<Cut> cuts_for(const GapProfile& profile, const SeriesKeys& keys, double share) {
  constexpr double kLeastShare = 0.01;
  constexpr double kNearlyADay = 0.75;
  const std::uint32_t ticks = profile.open.count();
  const std::uint32_t period = profile.open.period();
  std::vector<GapShape> shapes = profile.shapes;
  std::erase_if(shapes, [](const GapShape& shape) {
    return shape.share < kLeastShare || (shape.length == 1 && shape.shared_modes == 0);
  });
  double in_pieces = 0;
  for (const GapShape& shape : shapes) in_pieces += shape.share;
  const double weight = std::min(1.0, (1 - kLeastSingles) / in_pieces);
  for (GapShape& shape : shapes) shape.share *= weight;
  shapes.push_back({1 - weight * in_pieces});

  std::vector<Cut> cuts;
  for (const auto& [own_share, own_length, shared_modes] : shapes) {
    double lines = 1;  // The series that draw for themselves.
    for (const auto& digit : keys.digits())
      lines *= (shared_modes >> digit.mode & 1) != 0 ? 1 : static_cast<double>(digit.size);
    const double longest = std::max(1.0, share * lines * ticks / kLeastPieces);
    double length = std::min(static_cast<double>(own_length == 0 ? ticks : own_length), longest);
    const bool follows_days = (period != 0 && length >= kNearlyADay * period) || length >= ticks;
    if (follows_days && period != 0) length = std::round(length / period) * period;
    // Pieces of different shapes may overlap. This chance leaves 1 - share of the cells in none.
    const double chance = 1 - std::pow(1 - share, own_share);
    cuts.push_back({static_cast<std::uint32_t>(length), shared_modes,
                    static_cast<std::uint64_t>(chance * 0x1p63) << 1, follows_days});
  }
  return cuts;
}

/// Where one series stands in one cut.
struct Line {
  std::uint64_t start;
  std::uint32_t offset;  ///< So that the pieces of different series begin at different ticks.
};

Line line_of(const Cut& cut, const SeriesKeys& keys, Cell cell, std::uint64_t seed,
             std::uint32_t period) {
  for (const auto& digit : keys.digits()) {
    if ((cut.shared_modes >> digit.mode & 1) != 0) cell[digit.mode] = 0;
  }
  const std::uint64_t start = mix(seed + keys.key_of(cell) * kGoldenRatio);
  const auto offset = static_cast<std::uint32_t>((start & UINT32_MAX) * cut.length >> 32);
  if (!cut.follows_days) return {start, offset};
  return {start, period != 0 ? offset - offset % period : 0};
}

}  // namespace

void mark_gap_pieces(const TensorPart& part, const GapProfile& profile, double share,
                     std::uint64_t seed, std::uint8_t mark, std::span<std::uint8_t> marks,
                     int threads) {
  constexpr std::size_t kGrain = 1 << 16;
  if (share == 0) return;
  const SeriesKeys& keys = profile.keys;
  const EntryPlacer placer(part, profile.timeline, keys);
  const std::vector<Cut> cuts = cuts_for(profile, keys, share);
  parallel_ranges(marks.size(), kGrain, threads, [&](std::size_t begin, std::size_t end) {
    std::vector<Line> lines(cuts.size());
    std::uint64_t key = kNoSeries;
    for (std::size_t n = begin; n < end; ++n) {
      const Entry& entry = part.entries[n];
      if (const std::uint64_t own = placer.key_of(entry.index); std::exchange(key, own) != own) {
        const Cell cell = part.cell(entry);
        for (std::size_t at = 0; at < cuts.size(); ++at)
          lines[at] = line_of(cuts[at], keys, cell, hash(seed, at), profile.open.period());
      }
      const std::uint32_t tick = profile.open.number_of(placer.tick_of(entry.index));
      // The last cut is that of single cells. Those are drawn at random, so that some are
      // neighbours.
      bool is_drawn = mix(lines.back().start + tick) < cuts.back().drawn_below;
      for (std::size_t at = 0; at + 1 < cuts.size(); ++at) {
        const std::uint32_t piece = cuts[at].piece_of(tick + lines[at].offset);
        is_drawn |= lines[at].start + piece * kGoldenRatio < cuts[at].drawn_below;
      }
      marks[n] = is_drawn ? mark : marks[n];
    }
  });
}

}  // namespace tenfill
