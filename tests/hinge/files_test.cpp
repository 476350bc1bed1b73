#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "hinge/samples.hpp"
#include "support/refusal.hpp"
#include "support/temp_dir.hpp"
#include "tenfill/io.hpp"

namespace tenfill::hinge {
namespace {

bool same(const Examples& a, const Examples& b) {
  return a.features == b.features && a.labels == b.labels && a.starts == b.starts &&
         a.columns == b.columns && a.values == b.values;
}

Examples read(std::string_view text, Labels labels = Labels::kTwoClasses, int threads = 2) {
  const TempDir dir;
  return read_libsvm(dir.write("data", text), labels, threads);
}

testing::AssertionResult refused(std::string_view text, std::string_view cause) {
  return refuses([&] { read(text); }, cause);
}

TEST(Libsvm, ReadsEverySpellingOfOneFile) {
  const Examples expected = examples_of({{1, 0.5, -2}, {-1, 0, 0}, {-1, 0, 300}});
  for (const char* text : {
           "1 1:0.5 2:-2\n-1\n-1 2:300\n",
           "+1 1:.5 2:-2. \n-1 \n-1 2:3e2",
           "\xef\xbb\xbf+1.0\t1:+0.5\t2:-2\r\n-1.0\r\n-1\t2:300\r\n",
           "1 1:0.5 2:-2\r-1\r-1 2:300\r",
           "# a comment\n\n  1 qid:7 2:-2 01:0.50 # 3:4\n-1 1:0 9:-0#x\n \n-1 1:1e-999 2:300\n\n",
       }) {
    EXPECT_TRUE(same(read(text), expected)) << text;
  }
}

TEST(Libsvm, AnIndexIsANameOfAnySize) {
  const Examples examples = read("0 0:1 18446744073709551615:2\n1 2000000000000:3\n");
  EXPECT_EQ(examples.features, (std::vector<std::uint64_t>{0, 2000000000000, UINT64_MAX}));
  EXPECT_EQ(examples.columns, (Buffer<std::uint32_t>{0, 2, 1}));
}

TEST(Libsvm, RefusesAMalformedLineByNumberAndCause) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1 2", "expected index:value, found \"2\""},
           {"1 2:", "the value \"\" is not a finite number"},
           {"1 2:1,5",
            "the value \"1,5\" is not a finite number; write index:value with a decimal"},
           {"1 2:3:4", "the value \"3:4\""},
           {"1 2:nan", "the value \"nan\" is not a finite number; leave a missing feature out"},
           {"1 2:1e200", "the value \"1e200\" is beyond 1e+100"},
           {"1 -2:1", "the index \"-2\" is not a whole number"},
           {"1 18446744073709551616:1", "the index \"18446744073709551616\""},
           {"1 3:1 2:1 3:2", "the index 3 occurs twice"},
           {"yes 1:1", "the label \"yes\" is not a finite number"},
           {"1,2 1:1", "the label \"1,2\" is not a finite number; a line is one numeric label"},
           {"1:1 2:1", "the line starts with \"1:1\", not with a label"},
           {"2 1:1", "the label 2 is a third class, after 1 and -1"}}) {
    EXPECT_TRUE(refused("1 1:1\n\n-1 1:2\n" + line + "\n1 1:1\n", "data:4: " + cause));
  }
  EXPECT_TRUE(refused("1 1:1\n+1.0 1:2\n", "every row has the label 1"));
  EXPECT_TRUE(refused("# nothing\n", "no rows"));
  EXPECT_TRUE(refused("1\n-1\n", "no row has a feature"));
  EXPECT_TRUE(refused(std::string("\xff\xfe\x31\0", 4), "--encoding utf-16"));
}

TEST(Libsvm, RowsToPredictNeedNoLabels) {
  const Examples examples = read("1:1\n7 1:2\n", Labels::kAny);
  EXPECT_TRUE(std::isnan(examples.labels[0]));
  EXPECT_EQ(examples.labels[1], 7);
}

TEST(Libsvm, LinesMayBeLongerThanAChunk) {
  std::string row;
  for (int index = 0; index < 70000; ++index) row += fmt::format(" {}:0.25", index);
  const std::string text = "1" + row + "\r\n-1 5:1\r\n-1" + row + "\r\n";
  EXPECT_EQ(read(text).starts, (Buffer<std::size_t>{0, 70000, 70001, 140001}));
  EXPECT_TRUE(refused(text + "3 1:1\n", "data:4: the label 3 is a third class"));
}

std::string text_of(const DenseRows& rows) {
  std::string text;
  for (const auto& row : rows) {
    text += fmt::to_string(row[0]);
    for (std::size_t j = 1; j < row.size(); ++j) text += fmt::format(" {}:{}", j, row[j]);
    text += '\n';
  }
  return text;
}

RC_GTEST_PROP(Libsvm, ReadsBackTheExactValues, (std::uint64_t seed)) {
  DenseRows rows = random_rows(10, 3, 1, 1, seed);
  for (auto& row : rows) row[1] = std::ceil(std::abs(row[1]) * 1e5) / 1e5;
  RC_ASSERT(same(read(text_of(rows)), examples_of(rows)));
}

TEST(Libsvm, ManyChunksKeepTheirOrder) {
  const DenseRows rows = random_rows(6000, 20, 0.3, 1, 1);
  EXPECT_TRUE(same(read(text_of(rows), Labels::kTwoClasses, 3), examples_of(rows)));
}

const std::filesystem::path kFixtures = TENFILL_FIXTURES;

/// The content of the fixture.
Model small_model() {
  return {.classes = {-1, 1},
          .features = {0, UINT64_MAX},
          .weights = {0.1, -2},
          .meta = R"({"radius":3})"};
}

bool same(const Model& a, const Model& b) {
  return a.classes == b.classes && a.features == b.features && a.weights == b.weights &&
         a.meta == b.meta;
}

TEST(HingeModelFile, Version1Opens) {
  EXPECT_TRUE(same(load_model(kFixtures / "model_v1.npz"), small_model()));
}

TEST(HingeModelFile, Version2HasAnIntercept) {
  const Model model = load_model(kFixtures / "model_v2.npz");
  EXPECT_NEAR(model.intercept, -397.5536, 1e-4);
  EXPECT_NEAR(-model.intercept / model.weights.at(0), 50, 0.5);
}

TEST(HingeModelFile, SurvivesSavingEvenWithoutWeights) {
  const TempDir dir;
  for (const Model& model : {small_model(), Model{.classes = {0, 1}}}) {
    save_model(model, dir / "m.npz");
    EXPECT_TRUE(same(load_model(dir / "m.npz"), model));
  }
}

TEST(HingeModelFile, RefusesTheOtherKindAndBadArrays) {
  EXPECT_TRUE(
      refuses([] { tenfill::load_model(kFixtures / "model_v1.npz"); }, "a \"hinge\" model, and"));
  EXPECT_TRUE(
      refuses([] { load_model(kFixtures / "../io/model_v1.npz"); }, "a \"tensor\" model, and"));
  const TempDir dir;
  Model model = small_model();
  model.weights[0] = NAN;
  EXPECT_TRUE(refuses([&] { save_model(model, dir / "m.npz"); }, "weights holds NaN"));
  model.features = {4, 4};
  EXPECT_TRUE(refuses([&] { save_model(model, dir / "m.npz"); }, "features does not ascend"));
}

}  // namespace
}  // namespace tenfill::hinge
