#include "correction/device_sheet.hpp"

namespace tenfill {

SheetOnDevice::SheetOnDevice(const Layout& layout, const CorrectionDevice& device,
                             const SheetSetting& setting)
    : layout_(layout), has_gate_(setting.gate != nullptr), worker_(device.make_worker(setting)) {}

void SheetOnDevice::load(const Sheet& sheet) {
  std::vector<PanelBeside> beside;
  for (std::size_t panel = 0; layout_.sources.looks_beside && panel < sheet.panels.size();
       ++panel) {
    for (std::size_t at = 0; at < 2 * kReachBeside; ++at)
      beside.emplace_back().way = sheet.way_beside(panel, at, layout_);
  }
  worker_->load({sheet.rows, sheet.ticks, sheet.values, sheet.residuals, sheet.base, beside});
}

Batch::Asked SheetOnDevice::asked_at(const Sheet& sheet, std::size_t n) const {
  const auto [row, tick] = cells_[n];
  const auto [key, payload] = keys_and_payloads_[n];
  const std::uint32_t* ticks = sheet.ticks.data();
  const std::uint32_t* end = ticks + sheet.rows[row].end;
  const std::uint32_t* next = std::lower_bound(ticks + sheet.rows[row].begin, end, tick);
  return {key,
          {tick, payload},
          sheet.series[row].level,
          sheet.base[row * layout_.ticks + tick],
          next != end && *next == tick ? sheet.values[next - ticks] : NAN,
          sheet.ranges[row]};
}

void SheetOnDevice::hand_on(const Sheet& sheet, int threads, const Batch::Use& use) {
  constexpr std::size_t kTaskBatches = 64;
  const GateShape shape = layout_.sources.gate_shape();
  const std::size_t batches = divide_up(cells_.size(), kBatchCells);
  if (has_gate_) {
    weighed_.resize(batches);
    worker_->weigh(cells_, weighed_);
  } else {
    rows_.resize(batches * (shape.proposals + shape.inputs));
    worker_->propose(cells_, rows_);
  }
  parallel_ranges(batches, kTaskBatches, threads, [&](std::size_t begin, std::size_t end) {
    Batch batch(shape);
    for (std::size_t number = begin; number < end; ++number) {
      batch.count = std::min(kBatchCells, cells_.size() - number * kBatchCells);
      for (std::size_t n = 0; n < batch.count; ++n)
        batch.cells[n] = asked_at(sheet, number * kBatchCells + n);
      if (has_gate_) {
        batch.weighed = &weighed_[number];
      } else {
        const Lanes* own = &rows_[number * (shape.proposals + shape.inputs)];
        std::copy_n(own, shape.proposals, batch.proposals.begin());
        std::copy_n(own + shape.proposals, shape.inputs, batch.inputs.begin());
      }
      use(batch);
    }
  });
  cells_.clear();
  keys_and_payloads_.clear();
}

void SheetOnDevice::for_batches(const Sheet& sheet, const SeriesQueries& queries,
                                std::span<const SeriesRange> series, int threads,
                                const Batch::Use& use) {
  load(sheet);
  for (const SeriesRange& one : series) {
    const auto row = static_cast<std::uint32_t>(sheet.row_of(one.key, layout_));
    for (const auto& [tick, payload] : queries.points_of(one)) {
      cells_.push_back({row, tick});
      keys_and_payloads_.emplace_back(one.key, payload);
      if (cells_.size() == SheetWorker::kMostCells) hand_on(sheet, threads, use);
    }
  }
  if (!cells_.empty()) hand_on(sheet, threads, use);
}

}  // namespace tenfill
