#include "model/ensemble_base.hpp"

#include "cpu/simd.hpp"
#include "runtime/parallel.hpp"

namespace tenfill {
namespace {

std::size_t line_length(const Factors& factors) {
  return factors.pairwise_rank + factors.cp_rank + 2;
}

void write_line(const Factors& factors, const MemberRows::Row& i, const MemberRows::Row& j,
                float* line) {
  float constant = i.bias + j.bias;
  for (std::size_t r = 0; r < factors.pairwise_rank; ++r) *line++ = i.pairwise[r] + j.pairwise[r];
#pragma omp simd reduction(+ : constant)
  for (std::size_t r = 0; r < factors.pairwise_rank; ++r) constant += i.pairwise[r] * j.pairwise[r];
  for (std::size_t r = 0; r < factors.cp_rank; ++r) *line++ = i.cp[r] * j.cp[r];
  *line++ = 1;
  *line = constant;
}

}  // namespace

EnsembleBase::EnsembleBase(std::span<const Member> members, const std::vector<std::size_t>& sizes,
                           const Timeline& order, const std::vector<Rescaling>& transform)
    : ensemble_(members, sizes, /*meets_unknown_ids=*/false, order), level_of_(transform) {
  for (const auto& [member, rows, level_of] : ensemble_.members()) {
    const Factors& factors = member.factors;
    const std::vector<MemberRows::Row>& columns = rows.rows_in_time(rows.fastest_axis());
    Table& table =
        tables_.emplace_back(rows.fastest_axis(), columns.size(), round_up(columns.size(), 16));
    table.numbers.assign(line_length(factors) * table.stride, 1);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::size_t row = 0;
      const auto append = [&](float number) {
        table.numbers[row++ * table.stride + column] = number;
      };
      std::for_each_n(columns[column].pairwise, factors.pairwise_rank, append);
      std::for_each_n(columns[column].cp, factors.cp_rank, append);
      append(columns[column].bias);
    }
  }
}

void EnsembleBase::add_member(std::size_t number, std::span<const LevelledSeries> series,
                              std::span<float> rows) const {
  const auto& [member, member_rows, level_of] = ensemble_.members()[number];
  const Table& table = tables_[number];
  const std::size_t length = line_length(member.factors);
  const std::size_t lines = rows.size() / table.columns;
  const std::size_t days = lines / series.size();
  Buffer<float> coefficients(lines * length);
  std::array<std::vector<float>, 2> rooms;
  for (std::size_t n = 0, line = 0; n < series.size(); ++n) {
    for (std::size_t day = 0; day < days; ++day, ++line) {
      const auto tick = static_cast<std::uint32_t>(day * table.columns);
      write_line(member.factors,
                 member_rows.row_on((table.axis + 1) % kAxes, series[n].ids, tick, rooms[0]),
                 member_rows.row_on((table.axis + 2) % kAxes, series[n].ids, tick, rooms[1]),
                 &coefficients[line * length]);
    }
  }
  Buffer<float> products(lines * table.stride);
  cpu::multiply({lines, length, table.stride, coefficients.data(), length, 1, table.numbers.data(),
                 table.stride, products.data(), table.stride});
  if (member.view.takes_root)
    std::ranges::transform(products, products.begin(), signed_square<float>);

  const double share = 1 / static_cast<double>(tables_.size());
  for (std::size_t n = 0, line = 0; n < series.size(); ++n) {
    const Level own = level_of(series[n].ids);
    const auto offset = static_cast<float>(share * series[n].level.to_view(own.offset));
    const auto scale = static_cast<float>(share * own.scale / series[n].level.scale);
    for (std::size_t day = 0; day < days; ++day, ++line) {
      const float* from = &products[line * table.stride];
      float* to = &rows[line * table.columns];
#pragma omp simd
      for (std::size_t column = 0; column < table.columns; ++column)
        to[column] += offset + scale * from[column];
    }
  }
}

void EnsembleBase::write_rows(std::span<const LevelledSeries> series, std::span<float> rows) const {
  std::ranges::fill(rows, 0);
  for (std::size_t number = 0; number < tables_.size(); ++number) add_member(number, series, rows);
}

void EnsembleBase::write_at(const LevelledSeries& series, std::span<const std::uint32_t> ticks,
                            float* to) const {
  constexpr std::size_t kCells = 32;
  std::array<Cell, kCells> cells;
  std::array<double, kCells> means;
  std::fill_n(cells.begin(), std::min(kCells, ticks.size()), series.ids);
  for (std::size_t first = 0; first < ticks.size(); first += kCells) {
    const std::size_t count = std::min(kCells, ticks.size() - first);
    ensemble_.predict({cells.data(), count}, &ticks[first], means.data());
    for (std::size_t n = 0; n < count; ++n)
      *to++ = static_cast<float>(series.level.to_view(means[n]));
  }
}

}  // namespace tenfill
