#include <gtest/gtest.h>

#include "correction/fixed_base.hpp"
#include "correction/learn_gate.hpp"
#include "support/series.hpp"

namespace tenfill {
namespace {

/// Ten series on a base of 0, of which a fifth of the cells teach a gate, and another fifth test
/// it.
class GateLesson {
 public:
  using Next = std::function<double(const Cell&, double last, Random&)>;

  explicit GateLesson(const Next& next) {
    Random random(1);
    double last = 0;
    all_ = tensor_from({10, 4000}, [&](const Cell& cell) {
      return last = next(cell, cell[1] > 0 ? last : 0, random);
    });
    layout_ =
        std::make_unique<Layout>(sizes_of(all_.labels), timeline_of(all_.labels, 1), Correction());
  }

  std::optional<Gate> learn(int threads = 2) const {
    Examples examples;
    with_fifth(
        0, [&](const Corrector& corrector, const SeriesQueries& queries, const Tensor& hidden) {
          examples = examples_for(corrector, layout_->sources, queries, hidden.entries, {threads});
        });
    auto [gate, helps] = learn_gate({threads}, std::move(examples), {.seed = 1});
    return helps ? std::optional(std::move(gate)) : std::nullopt;
  }

  struct Outcome {
    Cell cell;
    double error, interpolation_error, spread;
  };

  std::vector<Outcome> test(const Gate& gate) const {
    std::vector<Outcome> outcomes;
    with_fifth(1, [&](const Corrector& corrector, const SeriesQueries& queries,
                      const Tensor& hidden) {
      corrector.for_batches(queries, {1}, [&](Batch& batch) {
        const Weighed weighed = weigh(gate, batch);
        for (std::size_t n = 0; n < batch.count; ++n) {
          const Entry& entry = hidden.entries[batch.cells[n].query.payload];
          outcomes.push_back({cell_of(entry, hidden), std::abs(weighed.correction[n] - entry.value),
                              std::abs(batch.proposals[GateShape::kSimple][n] - entry.value),
                              std::exp2(weighed.log_spread[n]) * weighed.size[n]});
        }
      });
    });
    return outcomes;
  }

 private:
  void with_fifth(
      std::size_t fifth,
      const std::function<void(const Corrector&, const SeriesQueries&, const Tensor&)>& use) const {
    const auto is_hidden = [&](const Entry& entry) {
      return CellHash()(cell_of(entry, all_)) % 5 == fifth;
    };
    Tensor seen = all_;
    Tensor hidden = all_;
    std::erase_if(seen.entries, is_hidden);
    std::erase_if(hidden.entries, std::not_fn(is_hidden));
    const SeriesValues values =
        values_by_series(TensorPart(seen), layout_->order, layout_->keys, 1);
    const FixedBase base([](const Cell& /*ids*/, std::size_t /*tick*/) { return 0; });
    use(Corrector({1}, *layout_, values, base),
        places_by_series(TensorPart(hidden), layout_->order, layout_->keys, 1), hidden);
  }

  Tensor all_;
  std::unique_ptr<Layout> layout_;
};

/// Of the outcomes in the series from `first` up to `end`.
double mean_of(const std::vector<GateLesson::Outcome>& outcomes,
               double GateLesson::Outcome::* number, std::uint32_t first = 0,
               std::uint32_t end = 10) {
  double sum = 0;
  double count = 0;
  for (const GateLesson::Outcome& outcome : outcomes) {
    if (outcome.cell[0] < first || outcome.cell[0] >= end) continue;
    sum += outcome.*number;
    ++count;
  }
  return sum / count;
}

TEST(Gate, IsNotLearntFromNoise) {
  EXPECT_FALSE(GateLesson([](const Cell& /*cell*/, double /*last*/, Random& random) {
                 return random.normal();
               }).learn());
}

TEST(Gate, IsInterpolationWhereNothingBeatsThat) {
  const GateLesson walks(
      [](const Cell& /*cell*/, double last, Random& random) { return last + random.normal(); });
  for (const auto& outcome : walks.test(walks.learn().value()))
    ASSERT_EQ(outcome.error, outcome.interpolation_error);
}

/// Five smooth and quiet series, and five of loud noise.
GateLesson two_kinds() {
  return GateLesson([](const Cell& cell, double last, Random& random) {
    return cell[0] < 5 ? 0.98 * last + 0.2 * random.normal() : 2 * random.normal();
  });
}

TEST(Gate, TreatsEachKindOfSeriesAsItNeedsAndKnowsItsSpread) {
  using Outcome = GateLesson::Outcome;
  const GateLesson lesson = two_kinds();
  const std::vector<Outcome> outcomes = lesson.test(lesson.learn().value());
  EXPECT_LT(mean_of(outcomes, &Outcome::error, 0, 5),
            1.2 * mean_of(outcomes, &Outcome::interpolation_error, 0, 5));
  EXPECT_LT(mean_of(outcomes, &Outcome::error, 5),
            0.86 * mean_of(outcomes, &Outcome::interpolation_error, 5));
  for (const std::uint32_t first : {0, 5}) {
    EXPECT_NEAR(mean_of(outcomes, &Outcome::spread, first, first + 5) /
                    mean_of(outcomes, &Outcome::error, first, first + 5),
                1, 0.5);
  }
}

TEST(Gate, IsTheSameForAnyThreads) {
  const GateLesson lesson = two_kinds();
  EXPECT_EQ(lesson.learn(1).value().second, lesson.learn(3).value().second);
}

}  // namespace
}  // namespace tenfill
