#pragma once

#include <span>
#include <vector>

#include "correction/sheet.hpp"
#include "cpu/correction.hpp"

namespace tenfill {

/// Gathers the evidence on cells, and hands each batch on when it is full.
class BatchMaker {
 public:
  /// All must outlive it.
  BatchMaker(const Layout& layout, const Base& base, float typical, const Batch::Use& use);

  /// The queries are of one series of the sheet, in order of time.
  void add(const Sheet& sheet, std::uint64_t key, std::span<const Point<std::uint32_t>> queries);

  /// Hands on what is left.
  void flush();

 private:
  void fade_around(const Sheet& sheet, const PlaceInRow& place);
  void find_beside(const Sheet& sheet, std::size_t panel);

  const Layout& layout_;
  const Base& base_;
  float typical_;
  const Batch::Use& use_;
  Batch batch_;
  Evidence evidence_{};
  std::array<PanelBeside, 2 * kReachBeside> beside_{};  ///< The present one.
  std::vector<std::uint32_t> ticks_;
  std::vector<float> bases_;
  std::array<Buffer<FadedSums>, 2> faded_;
  std::size_t first_faded_ = 0, stretch_ = 0;
};

}  // namespace tenfill
