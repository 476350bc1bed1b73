// The linear program, with w = up - down, and the dual variable of each of its inequalities:
//
//     minimise sum loss, subject to
//       loss >= 0                               1 - s
//       excess = A w + loss - 1 >= 0            s
//       up >= 0                                 price - A^T s
//       down >= 0                               price + A^T s
//       room = radius - sum (up + down) >= 0    price
//
// A Newton step aims each product of a variable and its dual at a target. Eliminating the rest
// leaves (A^T diag(curvature) A + diag(1 / spread)) dw + tilt dprice = right side, and one more
// equation for dprice.

#include "hinge/interior_point.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "runtime/parallel.hpp"

namespace tenfill::hinge {
namespace {

using Array = Eigen::ArrayXd;

/// Where the five kinds of variables lie in one array. Their duals lie likewise in another.
struct Layout {
  Eigen::Index rows, width;

  Eigen::Index size() const { return 2 * rows + 2 * width + 1; }
  auto loss(auto& all) const { return all.segment(0, rows); }
  auto excess(auto& all) const { return all.segment(rows, rows); }
  auto up(auto& all) const { return all.segment(2 * rows, width); }
  auto down(auto& all) const { return all.segment(2 * rows + width, width); }
  auto& room(auto& all) const { return all[size() - 1]; }
};

/// A point, or a move from one. `weights` is kept apart, since up - down would cancel.
struct Point {
  Array primal, dual, weights;
};

/// How much of `move` keeps `values` non-negative, up to `most`.
double longest_step(const Array& values, const Array& move, double most) {
  return 1 / std::max(1 / most, (-move / values).maxCoeff());
}

/// The sum over the rows of what `add_row(sum, row)` adds to `zero`.
template <class Sum>
Sum sum_rows(const Rows& rows, const Sum& zero, int threads, const auto& add_row) {
  const std::size_t tasks =
      std::clamp<std::size_t>(rows.columns.size() / (kTaskValues + zero.size()), 1, 8);
  std::vector<Sum> sums(tasks, zero);
  parallel_for(tasks, threads, [&](std::size_t task) {
    const std::size_t end = rows.size() * (task + 1) / tasks;
    for (std::size_t row = rows.size() * task / tasks; row < end; ++row) add_row(sums[task], row);
  });
  for (std::size_t task = 1; task < tasks; ++task) sums[0] += sums[task];
  return std::move(sums[0]);
}

class Mehrotra final : public InteriorPoint {
 public:
  Mehrotra(const Rows& rows, double radius, int threads)
      : rows_(rows),
        threads_(threads),
        in_{static_cast<Eigen::Index>(rows.size()), static_cast<Eigen::Index>(rows.width)},
        now_{Array::Constant(in_.size(), radius / static_cast<double>(2 * rows.width + 1)),
             Array::Constant(in_.size(), 0.5), Array::Zero(in_.width)} {
    in_.loss(now_.primal) = 2;
    in_.excess(now_.primal) = 1;
    // All products start near 1, and the steps make the columns' duals feasible. A feasible start
    // would be far from central, and take twice the steps.
    now_.dual.tail(2 * in_.width + 1) = 1 / in_.room(now_.primal);
  }

  bool step() override {
    constexpr double kToBoundary = 0.995;
    factor();
    const Array products = now_.primal * now_.dual;
    const Point guess = solve(-products);
    const double reached =
        ((now_.primal + longest_step(now_.primal, guess.primal, 1) * guess.primal) *
         (now_.dual + longest_step(now_.dual, guess.dual, 1) * guess.dual))
            .mean();
    const double target = products.mean() * std::pow(reached / products.mean(), 3);
    const Point move = solve(target - products - guess.primal * guess.dual);
    if (!move.primal.allFinite() || !move.dual.allFinite()) return false;

    const double primal = kToBoundary * longest_step(now_.primal, move.primal, 1 / kToBoundary);
    now_.primal += primal * move.primal;
    now_.weights += primal * move.weights;
    now_.dual += kToBoundary * longest_step(now_.dual, move.dual, 1 / kToBoundary) * move.dual;
    return true;
  }

  Vector weights() const override { return {now_.weights.begin(), now_.weights.end()}; }

  Vector shares() const override {
    const Array shares = in_.excess(now_.dual).min(1);
    return {shares.begin(), shares.end()};
  }

  double gap() const override {
    return (now_.primal * now_.dual).sum() / static_cast<double>(in_.rows);
  }

 private:
  Array times(const Array& weights) const {
    constexpr std::size_t kGrain = 4096;
    Array margins(in_.rows);
    parallel_ranges(rows_.size(), kGrain, threads_, [&](std::size_t begin, std::size_t end) {
      for (auto row = begin; row < end; ++row)
        margins.data()[row] = rows_.margin(row, weights.data());
    });
    return margins;
  }

  Array transposed_times(const Array& factors) const {
    return sum_rows<Array>(
        rows_, Array::Zero(in_.width), threads_,
        [&](Array& sum, std::size_t row) { rows_.add_to(sum.data(), row, factors.data()[row]); });
  }

  /// The lower triangle of A^T diag(curvature) A.
  Eigen::MatrixXd gram() const {
    const auto add_row = [&](Eigen::MatrixXd& sum, std::size_t row) {
      rows_.for_each(row, [&](std::size_t at, double value) {
        rows_.add_tail(sum.col(rows_.columns[at]).data(), row, at, curvature_.data()[row] * value);
      });
    };
    return sum_rows<Eigen::MatrixXd>(rows_, Eigen::MatrixXd::Zero(in_.width, in_.width), threads_,
                                     add_row);
  }

  Array divide(const Eigen::VectorXd& right_side) const {
    const Eigen::VectorXd solution = cholesky_.solve(right_side);
    return solution;
  }

  void factor() {
    ratios_ = now_.primal / now_.dual;
    curvature_ = 1 / (in_.loss(ratios_) + in_.excess(ratios_));
    spread_ = in_.up(ratios_) + in_.down(ratios_);
    tilt_ = (in_.up(ratios_) - in_.down(ratios_)) / spread_;
    pull_ = transposed_times(in_.excess(now_.dual));

    // One-hot features make columns dependent, so the diagonal is raised above rounding.
    Eigen::MatrixXd matrix = gram();
    matrix.diagonal().array() = matrix.diagonal().array() * (1 + 1e-12) + 1 / spread_;
    cholesky_.compute(matrix);
    by_price_ = divide(tilt_);
  }

  /// The move that changes each product by `changes`, to first order.
  Point solve(const Array& changes) const {
    const Array free = changes / now_.dual;  // The primal move if the duals stood still.
    const double price = in_.room(now_.dual);
    const Array up_drift = price - pull_ - in_.up(now_.dual);
    const Array down_drift = price + pull_ - in_.down(now_.dual);
    const Array up = in_.up(free) - in_.up(ratios_) * up_drift;
    const Array down = in_.down(free) - in_.down(ratios_) * down_drift;
    const Array margins = in_.excess(free) - in_.loss(free);

    const Array right_side = transposed_times(curvature_ * margins) + (up - down) / spread_;
    Point move = {Array(in_.size()), Array(in_.size()), divide(right_side)};
    const double used = (tilt_ * (move.weights - up + down) + up + down).sum() + in_.room(free);
    const double freed =
        (4 * in_.up(ratios_) / spread_ * in_.down(ratios_) + tilt_ * by_price_).sum();
    const double price_move = used / (freed + in_.room(ratios_));
    move.weights -= price_move * by_price_;

    const Array pull_move = (move.weights - up + down) / spread_ + tilt_ * price_move;
    in_.excess(move.dual) = curvature_ * (margins - times(move.weights));
    in_.loss(move.dual) = -in_.excess(move.dual);
    in_.up(move.dual) = price_move - pull_move + up_drift;
    in_.down(move.dual) = price_move + pull_move + down_drift;
    in_.room(move.dual) = price_move;
    move.primal = free - ratios_ * move.dual;
    return move;
  }

  const Rows& rows_;
  int threads_;
  Layout in_;
  Point now_;
  Array ratios_, curvature_, spread_, tilt_, pull_, by_price_;
  Eigen::LLT<Eigen::MatrixXd> cholesky_;
};

}  // namespace

std::unique_ptr<InteriorPoint> make_interior_point(const Rows& rows, double radius, int threads) {
  return std::make_unique<Mehrotra>(rows, radius, threads);
}

}  // namespace tenfill::hinge
