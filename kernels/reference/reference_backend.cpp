#include "reference/reference_backend.hpp"

#include <algorithm>
#include <cmath>

#include "alternating.hpp"

namespace tenfill::reference {
namespace {

struct Values : Parameters {
  std::vector<double> values;
};

const std::vector<double>& values_of(const Parameters& set) {
  return static_cast<const Values&>(set).values;
}
std::vector<double>& values_of(Parameters& set) { return static_cast<Values&>(set).values; }

double look_ahead(double x, double previous, const Update& update, double lowest) {
  const double momentum = update.momentum;
  switch (update.extrapolation) {
    case Extrapolation::kGeometric: {
      const double change = x + previous > 0 ? (x - previous) / (x + previous) : 0;
      return x * (1 + momentum * change) / (1 - momentum * change);
    }
    case Extrapolation::kClipped:
      return std::max(x + momentum * (x - previous), x / 2);
    case Extrapolation::kProjected:
      return std::max(x + momentum * (x - previous), lowest);
    case Extrapolation::kVelocity:
      return x + momentum * std::max(0.0, x - previous);
  }
  return x;
}

class ReferenceBackend final : public Backend, Passes, AlternatingPasses {
 public:
  ReferenceBackend(const Problem& problem, Path path)
      : train_(problem.train.begin(), problem.train.end()),
        valid_(problem.valid.begin(), problem.valid.end()),
        problem_(problem),
        geometry_(problem.geometry),
        path_(path) {}

  std::unique_ptr<Parameters> allocate() override { return std::make_unique<Values>(); }

  void upload(std::span<const float> values, Parameters& to) override {
    values_of(to).assign(values.begin(), values.end());
  }

  Buffer<float> download(const Parameters& from) override {
    Buffer<float> values;
    for (const double value : values_of(from)) values.push_back(static_cast<float>(value));
    return values;
  }

  bool overlaps_trials() const override { return false; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials) {
      if (problem_.alternating) {
        run_passes(*this, trial, geometry_);
      } else {
        run_passes(*this, trial);
      }
      outcomes.push_back(outcome_);
    }
    return outcomes;
  }

 private:
  /// The equations of one row's window.
  struct Equations {
    explicit Equations(std::size_t width)
        : gram(width, std::vector<double>(width)), descent(width) {}

    std::vector<std::vector<double>> gram;
    std::vector<double> descent;
    double weight = 0;
    unsigned sweeps = kSweeps;
  };

  std::size_t row_of(const Index& cell, std::size_t axis) const {
    return geometry_.first_row(axis % kAxes) + cell[axis % kAxes];
  }

  double parameter(const Index& cell, std::size_t axis, std::size_t column) const {
    return point_[row_of(cell, axis) * geometry_.stride() + column];
  }

  bool moves(std::size_t row) const {
    return problem_.counts[row] > 0 && (problem_.frozen.empty() || !problem_.frozen[row]);
  }

  double predict(const Index& cell) const {
    double sum = 0;
    for (std::size_t column = 0; column < geometry_.columns(); ++column) {
      const double u = parameter(cell, 0, column);
      const double v = parameter(cell, 1, column);
      const double w = parameter(cell, 2, column);
      if (column < geometry_.pairwise_rank) sum += u * v + u * w + v * w;
      if (column == geometry_.pairwise_rank) sum += u + v + w;
      if (column > geometry_.pairwise_rank) sum += u * v * w;
    }
    return sum;
  }

  double slope(const Index& cell, std::size_t axis, std::size_t column) const {
    if (column == geometry_.pairwise_rank) return 1;
    const double p = parameter(cell, axis + 1, column);
    const double q = parameter(cell, axis + 2, column);
    return column < geometry_.pairwise_rank ? p + q : p * q;
  }

  double residual(const Entry& entry) const {
    return entry.value / problem_.unit - predict(entry.index);
  }

  double weight(const Entry& entry, const Update& update) const {
    if (problem_.weighting == Weighting::kEqual) return 1;
    if (problem_.weighting == Weighting::kLevel)
      return 3 / (1 + 2 * std::max(predict(entry.index), 0.0));
    return 1 / std::max<double>(update.smoothing, std::abs(residual(entry)));
  }

  static Errors errors(double r, double w) { return {r * r, std::abs(r), w * r * r, w}; }

  void sum_training_errors(const Update& update) {
    outcome_.train = {};
    for (const Entry& entry : train_)
      outcome_.train += errors(residual(entry), weight(entry, update));
  }

  void extrapolate(const Step& step) override {
    point_ = values_of(*step.current);
    for (std::size_t at = 0; at < point_.size(); ++at) {
      point_[at] =
          look_ahead(point_[at], values_of(*step.previous)[at], step.update, geometry_.lowest());
    }
    uncertainty_.assign(point_.size(), 0);
  }

  void accumulate(const Step& step) override {
    top_.assign(point_.size(), 0);
    bottom_.assign(point_.size(), 0);
    for (const Entry& entry : train_) {
      const double w = weight(entry, step.update);
      const double prediction = predict(entry.index);
      for (std::size_t axis = 0; axis < kAxes; ++axis) {
        const std::size_t own = row_of(entry.index, axis) * geometry_.stride();
        for (std::size_t column = 0; column < geometry_.columns(); ++column) {
          const double s = slope(entry.index, axis, column);
          top_[own + column] += w * entry.value / problem_.unit * s;
          bottom_[own + column] += w * prediction * s;
        }
      }
    }
  }

  void sum_over_team() override {}  // It works alone.

  void apply(const Step& step) override {
    const Update& update = step.update;
    sum_training_errors(update);
    for (std::size_t at = 0; at < point_.size(); ++at) {
      const std::size_t row = at / geometry_.stride();
      if (!moves(row) || !geometry_.is_live(at % geometry_.stride())) continue;
      const double count = problem_.counts[row];
      const double bottom = bottom_[at] + update.lambda * count * point_[at];
      const double ratio = bottom > 0 ? top_[at] / bottom : 1;
      const double moved = update.rate > 0 ? point_[at] + update.rate * (top_[at] - bottom) / count
                                           : point_[at] * std::pow(ratio, 1.0 / update.root);
      point_[at] = std::max<double>(update.floor, moved);
    }
    values_of(*step.next) = point_;
  }

  /// Adds a cell with the weight `in_gram` to the matrix, and `in_descent` to the direction.
  void add_cell(const Index& cell, const Window& window, double in_gram, double in_descent,
                Equations& equations) const {
    std::vector<double> s;
    s.reserve(window.width);
    for (std::size_t c = 0; c < window.width; ++c)
      s.push_back(slope(cell, window.axis, window.first + c));
    for (std::size_t c = 0; c < window.width; ++c) {
      equations.descent[c] += in_descent * s[c];
      for (std::size_t d = 0; d < window.width; ++d) equations.gram[c][d] += in_gram * s[c] * s[d];
    }
  }

  Equations equations_of(const std::vector<Entry>& entries, const Window& window,
                         const Update& update) const {
    const double density =
        static_cast<double>(entries.size()) / geometry_.cells_per_row(window.axis);
    const bool dense = path_ == Path::kTables && density >= kLeastDensity;
    Equations equations(window.width);
    for (const Entry& entry : entries) {
      const double w = weight(entry, update);
      add_cell(entry.index, window, dense ? 0 : w, w * residual(entry), equations);
      equations.weight += w;
    }
    if (!dense) return equations;
    equations.sweeps = kDenseSweeps;
    const std::size_t p = (window.axis + 1) % kAxes;
    const std::size_t q = (window.axis + 2) % kAxes;
    for (Index cell{}; cell[p] < geometry_.shape[p]; ++cell[p]) {
      for (cell[q] = 0; cell[q] < geometry_.shape[q]; ++cell[q]) {
        add_cell(cell, window, std::max<double>(density, kLeastGramShare), 0, equations);
      }
    }
    return equations;
  }

  void sweep(Equations equations, std::size_t row, const Window& window, const Step& step) {
    const Prior* priors = &step.priors[window.axis * geometry_.stride() + window.first];
    const std::size_t first = row * geometry_.stride() + window.first;
    double* x = &point_[first];
    auto& [gram, descent, weight, sweeps] = equations;
    for (std::size_t c = 0; c < window.width; ++c) {
      const Prior& prior = priors[c];
      gram[c][c] += prior.strength + weight * prior.curvature;
      const double centre = step.centres != nullptr ? values_of(*step.centres)[first + c] : 0;
      descent[c] -= prior.strength * (x[c] - prior.mean - centre) +
                    weight * (prior.curvature * x[c] + prior.pull);
      if (geometry_.is_live(window.first + c) && gram[c][c] > kLeastDiagonal)
        uncertainty_[first + c] = 1 / gram[c][c];
    }
    for (std::size_t turn = 0; turn < sweeps * window.width; ++turn) {
      const std::size_t c = turn % window.width;
      const double change =
          std::max(geometry_.lowest() - x[c], descent[c] * uncertainty_[first + c]);
      x[c] += change;
      for (std::size_t d = 0; d < window.width; ++d) descent[d] -= change * gram[c][d];
    }
    for (std::size_t c = 0; c < window.width; ++c) {
      const double move = step.draw.deviation * std::sqrt(uncertainty_[first + c]);
      const bool is_up = (upward_columns(step.draw, first) >> c) % 2 == 1;
      x[c] = std::max<double>(geometry_.lowest(), is_up ? x[c] + move : x[c] - move);
    }
  }

  void solve(const Step& step, const Window& window) override {
    if (window.last) sum_training_errors(step.update);
    std::vector<std::vector<Entry>> entries_of(geometry_.rows());
    for (const Entry& entry : train_) entries_of[row_of(entry.index, window.axis)].push_back(entry);
    for (std::size_t row = 0; row < entries_of.size(); ++row) {
      if (entries_of[row].empty() || !moves(row)) continue;
      sweep(equations_of(entries_of[row], window, step.update), row, window, step);
    }
  }

  void measure(const Step& step) override {
    values_of(*step.next) = point_;
    const std::size_t stride = geometry_.stride();
    outcome_.moments.assign(kAxes * stride, {});
    for (std::size_t at = 0, axis = 0; at < point_.size(); ++at) {
      if (at == geometry_.first_row(axis + 1) * stride) ++axis;
      if (!problem_.is_trained(at / stride)) continue;
      const std::size_t place = axis * stride + at % stride;
      const double offset = point_[at] - step.priors[place].mean;
      const auto add = [&](Moments::Sums& sums, double times) {
        sums.offset += times * offset;
        sums.square += times * offset * offset;
        sums.uncertainty += times * uncertainty_[at];
      };
      add(outcome_.moments[place].by_row, 1);
      add(outcome_.moments[place].by_entry, problem_.counts[at / stride]);
    }
  }

  void average(const Step& step) override {
    for (std::size_t at = 0; at < point_.size(); ++at)
      point_[at] = std::lerp(values_of(*step.previous)[at], point_[at], double{step.draw.share});
    values_of(*step.mean) = point_;
  }

  void score() override {
    outcome_.valid = {};
    for (const Entry& entry : valid_) outcome_.valid += errors(residual(entry), 1);
  }

  std::vector<Entry> train_, valid_;
  Problem problem_;  ///< Its own entries may be gone.
  Geometry geometry_;
  Path path_;
  std::vector<double> point_, top_, bottom_, uncertainty_;
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Problem& problem, Path path) {
  return std::make_unique<ReferenceBackend>(problem, path);
}

}  // namespace tenfill::reference
