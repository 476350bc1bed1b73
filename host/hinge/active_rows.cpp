#include "hinge/active_rows.hpp"

#include <algorithm>
#include <bit>

#include "hinge/vectorised.hpp"
#include "runtime/parallel.hpp"

namespace tenfill::hinge {
namespace {

/// Each part has a sum of its own, which must be cheap to clear and to add beside its rows.
std::size_t parts_of_a_batch(const Rows& rows, std::size_t batches) {
  constexpr std::size_t kMostParts = 16;
  const std::size_t parts = rows.columns.size() / batches / std::max(kTaskValues, 2 * rows.width);
  return std::bit_floor(std::clamp<std::size_t>(parts, 1, kMostParts));
}

/// Finds the active rows of a block first and adds them second, so that neither loop branches on a
/// margin. Returns their number.
TENFILL_VECTORISED std::size_t add_active(const Rows& rows, std::size_t begin, std::size_t end,
                                          const double* weights, double* sum) {
  constexpr std::size_t kBlock = 64;
  std::array<std::size_t, kBlock> active;
  std::size_t total = 0;
  for (; begin < end; begin += kBlock) {
    std::size_t count = 0;
    for (std::size_t row = begin; row < std::min(end, begin + kBlock); ++row) {
      active[count] = row;
      count += static_cast<std::size_t>(rows.margin(row, weights) < 1);
    }
    for (const std::size_t row : std::span(active).first(count)) rows.add_to(sum, row, 1);
    total += count;
  }
  return total;
}

}  // namespace

ActiveRows::ActiveRows(const Problem& problem, std::size_t batches)
    : problem_(problem), batches_(batches), parts_(parts_of_a_batch(problem.rows, batches)) {}

const ActiveRows::Sum& ActiveRows::sum(std::size_t batch, std::span<const double> weights) {
  const Rows& rows = problem_.rows;
  const std::size_t begin = rows.size() * batch / batches_;
  const std::size_t size = rows.size() * (batch + 1) / batches_ - begin;
  const auto cut = [&](std::size_t n) { return begin + size * n / parts_.size(); };
  parallel_for(parts_.size(), problem_.threads, [&](std::size_t n) {
    Sum& part = parts_[n];
    part.pull.assign(rows.width, 0);
    part.count = add_active(rows, cut(n), cut(n + 1), weights.data(), part.pull.data());
  });
  Sum& total = parts_.front();
  for (const Sum& part : std::span(parts_).subspan(1)) {
    total.count += part.count;
    std::ranges::transform(total.pull, part.pull, total.pull.begin(), std::plus());
  }
  return total;
}

}  // namespace tenfill::hinge
