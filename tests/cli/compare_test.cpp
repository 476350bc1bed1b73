#include "cli/fixture.hpp"

namespace tenfill {
namespace {

class CompareCommand : public ProgramTest {
 protected:
  void SetUp() override { output_of("generate -o 'a<b.tns' --shape 8x30x6"); }

  const std::string compare = "compare 'a<b.tns' --folds 2 --rank 2 --max-iters 10 ";
};

TEST_F(CompareCommand, TextJsonAndPageHoldTheSameFigures) {
  const Json json = json_of(compare + "--repeats 2");
  ASSERT_EQ(json.at("presets").size(), 5);
  const Json& m5 = json.at("presets").at("m5");
  EXPECT_EQ(m5.at("runs").size(), 4);
  EXPECT_GT(m5.at("rmse_sd"), 0);
  EXPECT_GT(m5.at("history").back().at("valid_mae"), 0);

  const std::string rmse = std::to_string(m5.at("rmse").get<double>() + 5e-5).substr(0, 6);
  EXPECT_TRUE(contains(output_of(compare + "--repeats 2 --report page.html"), rmse));
  const std::string page = folder.read("page.html");
  for (const std::string& part :
       {rmse, std::string("MAE by iteration"), std::string("a&#60;b.tns")}) {
    EXPECT_TRUE(contains(page, part));
  }
}

TEST_F(CompareCommand, TakesAListAndRefusesMistakesBeforeReading) {
  EXPECT_TRUE(json_of(compare + "--presets m4,auto").at("presets").contains("auto"));
  expect_failure(2, "compare absent.tns --presets m1,m9", "--presets");
  expect_failure(2, "compare absent.tns --repeats 0", "--repeats");
  expect_failure(2, compare + "--report 'a<b.tns'", "would replace the input");
}

}  // namespace
}  // namespace tenfill
