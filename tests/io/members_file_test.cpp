// Model files of format version 2: members, views, bounds and observations.

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "io/npy.hpp"
#include "io/zip_member.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/answers.hpp"
#include "tenfill/io.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

/// The content of model_v2.npz. Its first two modes share an axis, and "t" is rescaled.
Model four_way_model() {
  const View view = {.axes = {{{{0, 1}, {{0, 0}, {1, 1}}}, {{2}}, {{3}}}},
                     .transform = {{{{3}}, {100, -5, 0}, {10, 0.5, 1}}}};
  const Factors factors = {.cp_rank = 1,
                           .cp = {{{1, -2}, {3}, {1, 2}}},
                           .biases = {{{0.5, 0}, {0}, {0, -1}}},
                           .counts = {{{2, 1}, {3}, {1, 2}}}};
  const Tuning tuning = {.is_signed = true,
                         .loss = Loss::kAbsolute,
                         .lambda = 0.5,
                         .strengths = Strengths{{{1, 2, 3}}},
                         .valid_mae = 2,
                         .valid_nmae = 0.25,
                         .chosen_on = 3};
  Model model = make_model({{{"a", "b"}, {"x", "y"}, {"1"}, {"s", "t"}}},
                           {.id_names = {"i", "j", "k", "l"}, .value_name = "v", .is_signed = true},
                           {{view, factors, tuning}});
  model.bounds = {-20, 200, true};
  model.observations = {{{{0, 0, 0}, 130}, {{0, 0, 1}, -2}, {{1, 0, 1}, -11}}, {{0, 0}, {1, 1}}};
  return model;
}

/// The content of model_v2_plain.npz.
Model signed_matrix() {
  Model model = plain_of({{{"a", "b"}, {"x"}}}, {.cp_rank = 1, .cp = {{{1, -2}, {3}, {0.5}}}});
  model.members[0].tuning.is_signed = true;
  return model;
}

float predict_cell(const Model& model, const Cell& cell) {
  return predict(model, {model.labels(), {cell}}).at(0).value;
}

void expect_four_way_model(const Model& got) {
  const Model model = four_way_model();
  EXPECT_EQ(got.labels(), model.labels());
  EXPECT_EQ(got.schema, model.schema);
  EXPECT_TRUE(factors_of(got) == factors_of(model));
  EXPECT_TRUE(got.members[0].tuning == model.members[0].tuning);
  EXPECT_TRUE(got.observations.value().entries == model.observations.value().entries);
  EXPECT_EQ(got.observations.value().prefixes, model.observations.value().prefixes);
  EXPECT_TRUE(got.bounds.are_given);
  EXPECT_EQ(predict_cell(got, {0, 0, 0, 0}), 100 + 10 * (3 + 0.5));
  EXPECT_EQ(predict_cell(got, {1, 1, 0, 1}), -5 + 0.5 * (-12 - 1));
}

class MembersFile : public testing::Test {
 protected:
  testing::AssertionResult refused_with(const std::string& array, const std::string& bytes,
                                        const std::string& cause) const {
    const ZipReader zip(fixture);
    std::vector<ZipMember> members;
    for (const std::string& name : zip.names())
      members.push_back({name, name == array + ".npy" ? bytes : member_of(zip, name)});
    return refuses([&] { load_model(dir.write("m.npz", pack_zip(members))); }, cause);
  }

  TempDir dir;
  const fs::path path = dir / "m.npz";
  fs::path fixture = TENFILL_FIXTURES "/model_v2.npz";
};

TEST_F(MembersFile, Version2Opens) {
  expect_four_way_model(load_model(fixture));
  const Model plain = load_model(TENFILL_FIXTURES "/model_v2_plain.npz");
  EXPECT_TRUE(plain.is_plain());
  EXPECT_EQ(predict_cell(plain, {1, 0}), -3);
}

TEST_F(MembersFile, Version2OfAWideTableGivesItBack) {
  const Model model = load_model(TENFILL_FIXTURES "/model_v2_wide.npz");
  fill(model, model.labels(), {}, dir / "t");
  const std::string table = dir.read("t");
  EXPECT_TRUE(table.starts_with("Tag;b;a\n13.01.2024;1,50;2,65")) << table;
  EXPECT_TRUE(table.ends_with(";2,5\n15.01.2024;3;4\n")) << table;
}

// A stored gate weighs the proposals as they are defined, so a change to one needs a new version.
TEST_F(MembersFile, Version2WithACorrectionPredictsAsWhenItWasSaved) {
  save_model(load_model(TENFILL_FIXTURES "/model_v2_corrected.npz"), path);
  const Model model = load_model_for_predictions(path);
  EXPECT_TRUE(model.members.at(1).view.takes_root);
  EXPECT_NEAR(predict_cell(model, {2, 0}), 28.9264, 1e-3);
  EXPECT_NEAR(predict_cell(model, {0, 171}), 19.4741, 1e-3);
  EXPECT_TRUE(refuses([&] { predict_cell(load_model_without_observations(path), {}); },
                      "needs its observations"));
}

TEST_F(MembersFile, RefusesATimelineOrACorrectionThatDoesNotFit) {
  fixture = TENFILL_FIXTURES "/model_v2_corrected.npz";
  const auto numbers = [](const ArrayShape& shape, const std::vector<std::uint64_t>& items) {
    return encode_numbers(shape, items);
  };
  EXPECT_TRUE(refused_with("timeline/mode", numbers({}, {0}), "timeline does not fit"));
  EXPECT_TRUE(refused_with("timeline/period", numbers({}, {std::uint64_t{1} << 40}),
                           "timeline does not fit"));
  EXPECT_TRUE(refused_with("timeline/period", numbers({}, {0}), "needs a timeline with a period"));
  EXPECT_TRUE(refused_with("correction/panel_modes", numbers({1}, {1}), "directions do not fit"));
  EXPECT_TRUE(refused_with("correction/directions", numbers({1, 2}, {9, 0}), "is damaged"));
  EXPECT_TRUE(refused_with("correction/directions", numbers({1, 2}, {0, 0}), "gate does not fit"));
}

TEST_F(MembersFile, KeepsEverythingAndNoneOfTheNamesOfAPlainModel) {
  save_model(four_way_model(), path);
  expect_four_way_model(load_model(path));
  for (const char* name : {"labels_0.npy", "A.npy", "a.npy"})
    EXPECT_FALSE(ZipReader(path).has(name));
  std::size_t entries = 0;
  EXPECT_FALSE(load_model_without_observations(path, &entries).observations);
  EXPECT_EQ(entries, 3);

  save_model(signed_matrix(), path);
  EXPECT_TRUE(factors_of(load_model(path)) == factors_of(signed_matrix()));
}

TEST_F(MembersFile, IsNoMoreReadableThanItsData) {
  const mode_t old_mask = umask(022);
  Model model = four_way_model();
  model.observations.value().readers = fs::perms{0600};
  fs::permissions(dir.write("m.npz", ""), fs::perms{0644});
  save_model(model, path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0600});
  EXPECT_EQ(fs::status(save_model_as_new(load_model(path), dir / "copy")).permissions(),
            fs::perms{0600});
  model.observations.reset();
  EXPECT_EQ(fs::status(save_model_as_new(model, dir / "factors")).permissions(), fs::perms{0644});
  umask(old_mask);
}

TEST_F(MembersFile, RefusesArraysThatDoNotFit) {
  const auto whole = [](const ArrayShape& shape, const std::vector<std::uint32_t>& items) {
    return encode_numbers(shape, items);
  };
  EXPECT_TRUE(refused_with("observed_lengths", whole({2}, {2, 2}), "has another type or size"));
  EXPECT_TRUE(refused_with("observed_series", whole({2, 3}, {0, 0, 0, 0, 2, 0}),
                           "observed entries are damaged"));
  EXPECT_TRUE(refused_with("observed_series", whole({2, 3}, {0, 0, 0, 0, 0, 0}),
                           "observed entries are damaged"));
  EXPECT_TRUE(refused_with("member_0/axis_1_modes", encode_numbers<std::uint64_t>({1}, {3}),
                           "not on exactly one axis"));
  EXPECT_TRUE(
      refused_with("given_bounds", encode_numbers<double>({2}, {1, 0}), "bounds are not in order"));
}

}  // namespace
}  // namespace tenfill
