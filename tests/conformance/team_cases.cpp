// The subject as the local back end of each rank of a team.

#include <map>

#include "conformance/suite.hpp"
#include "data/deal.hpp"
#include "data/labels.hpp"
#include "support/thread_team.hpp"
#include "team_backend.hpp"

namespace tenfill {
namespace {

Tensor on_rank_0(const Team& team, const Shape& shape, std::span<const Entry> entries) {
  Tensor tensor;
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    tensor.labels.push_back(numbered_labels(0, shape[axis]));
  if (team.leads()) tensor.entries.assign(entries.begin(), entries.end());
  return tensor;
}

/// One rank's part of a problem.
struct RankProblem {
  RankProblem(Team& team, const Problem& whole)
      : train(on_rank_0(team, whole.geometry.shape, whole.train)),
        valid(on_rank_0(team, whole.geometry.shape, whole.valid)) {
    const Shard shard = deal_out({1, team}, train);
    deal_alike({1, team}, shard, train, valid);
    shard.to_own_rows(train.entries);
    shard.to_own_rows(valid.entries);
    const std::vector<std::uint32_t> places = shard.places();
    Geometry geometry = whole.geometry;
    geometry.shape = shard.own(geometry.shape);
    problem = make_problem(geometry, train.entries, 1, shard);
    problem.valid = valid.entries;
    problem.alternating = whole.alternating;
    problem.weighting = whole.weighting;
    problem.frozen.resize(geometry.rows());
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      const bool is_cut = axis == shard.axis();
      for (std::size_t n = 0; n < (is_cut ? places.size() : geometry.shape[axis]); ++n) {
        const std::size_t row = whole.geometry.first_row(axis) + (is_cut ? places[n] : n);
        rows.emplace_back(geometry.first_row(axis) + n, row);
        problem.frozen[rows.back().first] = !whole.frozen.empty() && whole.frozen[row];
      }
    }
  }

  Tensor train, valid;
  Problem problem;
  std::vector<std::pair<std::size_t, std::size_t>> rows;  ///< Each of its own, and the whole's.
};

/// Looks like one back end, and has a team run each call.
class WholeTeam final : public Backend {
 public:
  WholeTeam(Subject local, const Problem& problem, std::size_t ranks)
      : local_(std::move(local)), problem_(problem), ranks_(ranks) {}

  std::unique_ptr<Parameters> allocate() override {
    auto set = std::make_unique<Values>();
    set->values.assign(problem_.geometry.size(), 0.0F);
    return set;
  }
  void upload(std::span<const float> values, Parameters& to) override {
    static_cast<Values&>(to).values.assign(values.begin(), values.end());
  }
  Buffer<float> download(const Parameters& from) override {
    return static_cast<const Values&>(from).values;
  }
  bool overlaps_trials() const override { return false; }

  std::vector<Outcome> run(std::span<const Trial> trials) override {
    std::vector<Outcome> outcomes;
    ThreadTeam::run(ranks_, [&](Team& team) {
      const RankProblem part(team, problem_);
      const auto backend = make_team_backend(local_.make(part.problem, 1), team);
      outcomes = run_on_rank(part, *backend, {trials.begin(), trials.end()});
    });
    return outcomes;
  }

 private:
  struct Values : Parameters {
    Buffer<float> values;
  };

  std::vector<Outcome> run_on_rank(const RankProblem& part, Backend& backend,
                                   std::vector<Trial> trials) {
    const std::size_t stride = problem_.geometry.stride();
    std::map<const Parameters*, std::unique_ptr<Parameters>> sets;
    const auto own_set = [&](const Parameters* whole) {
      if (auto& set = sets[whole]; !set) {
        const Buffer<float> all = download(*whole);
        Buffer<float> own(part.problem.geometry.size(), 0.5F);
        for (const auto& [row, place] : part.rows)
          std::copy_n(&all[place * stride], stride, &own[row * stride]);
        backend.upload(own, *(set = backend.allocate()));
      }
      return sets[whole].get();
    };
    std::vector<Parameters*> results;
    for (Trial& trial : trials) {
      results.push_back(trial.back().next);
      for (Step& step : trial) {
        step = {own_set(step.current), own_set(step.previous), own_set(step.next), step.update,
                step.priors};
      }
    }
    std::vector<Outcome> outcomes = backend.run(trials);
    for (Parameters* result : results) {
      const Buffer<float> own = backend.download(*sets[result]);
      for (const auto& [row, place] : part.rows)
        std::copy_n(&own[row * stride], stride,
                    &static_cast<Values*>(result)->values[place * stride]);
    }
    return outcomes;
  }

  Subject local_;
  const Problem& problem_;
  std::size_t ranks_;
};

Subject in_a_team(const Subject& local, std::size_t ranks) {
  return {local.name, local.path, [=](const Problem& problem, int /*workers*/) {
            return std::make_unique<WholeTeam>(local, problem, ranks);
          }};
}

constexpr Update kTeamStep = clipped_update(/*root=*/2);

void expect_team_conforms(const Subject& local, std::size_t ranks, Sample& sample) {
  SCOPED_TRACE(testing::Message() << ranks << " ranks");
  expect_conforms(in_a_team(local, ranks), sample, {kTeamStep, {.rate = 0.05F}}, 2);
  sample.problem.alternating = true;
  expect_conforms(in_a_team(local, ranks), sample, {kTeamStep});
}

TEST_P(Conformance, TeamMayCutAnyAxis) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    Geometry geometry = {{3, 5, 4}, 2, true, axis};
    geometry.shape[axis] = 8;
    Sample sample(geometry, 0.7);
    expect_team_conforms(GetParam(), axis + 2, sample);
  }
}

TEST_P(Conformance, TeamOfMoreRanksThanRows) {
  for (const std::size_t cp_rank : {0, 70}) {
    Sample sample({{2, 2, 1}, 3, true, cp_rank}, 1);
    expect_team_conforms(GetParam(), 3, sample);
  }
}

TEST_P(Conformance, TeamWithDenseSparseAndFrozenRows) {
  // A sparse row of the cut axis is known to one rank alone, and one of a shared axis to all.
  for (const std::size_t thin_axis : {1, 2}) {
    Sample sample({{4, 9, 5}, 3, true, 4}, 0.9);
    std::erase_if(sample.train, [&](const Entry& entry) {
      return entry.index[thin_axis] == 1 && (entry.index[0] != 2 || entry.index[3 - thin_axis] > 1);
    });
    sample.problem = make_problem(sample.problem.geometry, sample.train, 1);
    sample.problem.valid = sample.valid;
    sample.problem.frozen.assign(sample.problem.geometry.rows(), false);
    for (const std::size_t row : {0, 8, 16}) sample.problem.frozen[row] = true;
    if (GetParam().path == Path::kEntries) sample.problem.weighting = Weighting::kLevel;
    expect_team_conforms(GetParam(), 3, sample);
  }
}

/// On the entry path, the second axis's equations take several rounds, and the third axis's row
/// several segments. On the table path, each rank has several blocks.
TEST_P(Conformance, LargeTeamProblems) {
  Sample sample = GetParam().path == Path::kEntries ? Sample({{4100, 4001, 1}, 0, true, 63}, 0.0007)
                                                    : Sample({{3, 300, 10}, 2, true, 3}, 0.8);
  sample.problem.alternating = true;
  expect_conforms(in_a_team(GetParam(), 2), sample, {kTeamStep});
}

}  // namespace
}  // namespace tenfill
