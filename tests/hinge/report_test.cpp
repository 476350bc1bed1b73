#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "hinge/samples.hpp"
#include "report/plot.hpp"
#include "tenfill/hinge_compare.hpp"

namespace tenfill::hinge {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;

TEST(HingeCompare, MeasuresTheBareMethods) {
  const Examples examples = examples_of(random_rows(40, 5, 1, 1, 1));
  const Comparison comparison = compare(examples, {.radius = 2, .batch = kFullBatch, .steps = 60});
  EXPECT_EQ(comparison.seeds, 1U);
  EXPECT_LE(comparison.objective - comparison.lower_bound, 1e-7);
  ASSERT_EQ(comparison.methods.size(), 11U);
  for (const MethodResult& result : comparison.methods) {
    const Options bare = {.radius = 2,
                          .method = result.method,
                          .alpha = result.alpha,
                          .batch = kFullBatch,
                          .steps = 60};
    const double error = result.curve.back().last_error;
    EXPECT_NEAR(error, train(examples, bare).report.objective - comparison.lower_bound, 1e-9);
    EXPECT_EQ(error, std::ranges::min(result.sweep, {}, &SweepPoint::last_error).last_error);
    EXPECT_EQ(result.curve.front().averaged_error, result.curve.front().last_error);
  }
  for (const CurvePoint& point : comparison.methods.front().curve) {
    EXPECT_LT(point.last_error, point.theorem_bound);
  }
}

TEST(HingeCompare, ThePageStandsAloneAndKeepsANameAsText) {
  const Comparison comparison =
      compare(examples_of(random_rows(40, 5, 1, 1, 1)), {.batch = 8, .steps = 10, .seeds = 2});
  EXPECT_LT(comparison.methods[0].lowest_error, comparison.methods[0].highest_error);
  const std::string html = to_html(comparison, "<script>\x1b");
  EXPECT_PRED_FORMAT2(IsSubstring, "&#60;script&#62;&#xfffd;", html);
  EXPECT_PRED_FORMAT2(IsSubstring, "Theorem 1", html);
  for (const char* absent : {"<script", "http", "src=", "nan", "inf"}) {
    EXPECT_PRED_FORMAT2(IsNotSubstring, absent, html);
  }
}

TEST(Plot, PlacesPointsAndLeavesOutThoseItCannotShow) {
  const std::string svg = report::to_svg(
      {.x = {"x", true}, .series = {{"line", {{1, 0}, {0, 5}, {10, NAN}, {10, 2}, {100, 8}}}}});
  EXPECT_PRED_FORMAT2(IsSubstring, "M64.0 332.0h0M292.0 252.0h0L520.0 12.0", svg);
}

TEST(Plot, DrawsWithoutAnyRange) {
  for (const auto& points : {std::vector<report::Point>{}, {{1, 0}}}) {
    const std::string svg = report::to_svg({.x = {"x", true}, .series = {{"line", points}}});
    EXPECT_PRED_FORMAT2(IsSubstring, ">line<", svg);
    EXPECT_PRED_FORMAT2(IsNotSubstring, "nan", svg);
  }
}

}  // namespace
}  // namespace tenfill::hinge
