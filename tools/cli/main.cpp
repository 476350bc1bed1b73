#include "program.hpp"

int main(int argc, char** argv) {
  using namespace tenfill::cli;
  tenfill::Team& team = tenfill::Team::alone();
  const std::vector<Command> commands = {
      train_command(team),
      eval_command(),
      predict_command(),
      top_command(),
      fill_command(),
      forecast_command(),
      anomalies_command(),
      export_command(),
      info_command(),
      compare_command(),
      generate_command(),
      devices_command(),
      {.name = "hinge",
       .summary = "Classify by hinge loss under an L1 constraint",
       .example = "tenfill hinge train a9a --test a9a.t"},
      hinge_train_command(),
      hinge_predict_command(),
      hinge_compare_command()};
  return run_program({"tenfill", "Fills in the missing cells of a tensor.", commands}, argc, argv,
                     team);
}
