#pragma once

#include "correction/sheet.hpp"
#include "sheet_worker.hpp"

namespace tenfill {

/// Has a device work on sheets, and hands the results on as batches.
class SheetOnDevice {
 public:
  /// The layout must outlive it. Throws DeviceError.
  SheetOnDevice(const Layout& layout, const CorrectionDevice& device, const SheetSetting& setting);

  /// For the queries of these series of a sheet that has its points. Several threads may call `use`
  /// at once. Throws DeviceError.
  void for_batches(const Sheet& sheet, const SeriesQueries& queries,
                   std::span<const SeriesRange> series, int threads, const Batch::Use& use);

 private:
  void load(const Sheet& sheet);
  void hand_on(const Sheet& sheet, int threads, const Batch::Use& use);
  Batch::Asked asked_at(const Sheet& sheet, std::size_t n) const;

  const Layout& layout_;
  bool has_gate_;
  std::unique_ptr<SheetWorker> worker_;
  std::vector<SheetCell> cells_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys_and_payloads_;
  Buffer<Lanes> rows_;
  Buffer<Weighed> weighed_;
};

}  // namespace tenfill
