#pragma once

#include <span>
#include <vector>

#include "correction/sheet.hpp"
#include "cpu/correction.hpp"

namespace tenfill {

/// Gathers the evidence on cells, and hands each batch on when it is full. An observed cell is left
/// out of its own evidence.
class BatchMaker {
 public:
  /// All must outlive it.
  BatchMaker(const Layout& layout, const Base& base, float typical, const Batch::Use& use);

  /// The queries are of one series of the sheet, in order of time.
  void add(const Sheet& sheet, std::uint64_t key, std::span<const Point<std::uint32_t>> queries);

  /// Hands on what is left.
  void flush();

 private:
  /// Where a cell lies among the points of its row, whose places are those in the sheet.
  struct Place {
    const Sheet::Row& row;
    std::size_t first_cell;  ///< Of the row.
    std::uint32_t tick;
    std::size_t next;  ///< The first point that is not before it.
    bool is_observed;
  };

  void fade_around(const Sheet& sheet, const Place& place);
  void add_side(const Sheet& sheet, const Place& place, std::size_t side);
  void find_beside(const Sheet& sheet, std::size_t panel);
  void add_beside(const Sheet& sheet, const Place& place);
  void add_other_days(const Sheet& sheet, const Place& place);
  void add_crossings(const Sheet& sheet, const Place& place);

  const Layout& layout_;
  const Base& base_;
  float typical_;
  const Batch::Use& use_;
  Batch batch_;
  Evidence evidence_{};
  /// Of each panel beside the present one, its likeness and the way to it in cells; 0 for none.
  std::array<std::pair<float, std::ptrdiff_t>, 2 * kReachBeside> beside_{};
  std::vector<std::uint32_t> ticks_;
  std::vector<float> bases_;
  std::array<Buffer<cpu::FadedSums>, 2> faded_;
  std::size_t first_faded_ = 0, stretch_ = 0;
};

}  // namespace tenfill
