// The estimate by which a caller can refuse a fit before it takes the memory.

#include "fit/device.hpp"
#include "fit/options.hpp"
#include "fit/search.hpp"
#include "model/grouping.hpp"

namespace tenfill {

double training_bytes(const Tensor& tensor, const TrainOptions& options) {
  validate(options);
  constexpr double kProgramBytes = 12e6;
  constexpr double kBytesPerLabel = 3 * sizeof(std::string);
  const View view = balanced_view({options.threads}, TensorPart(tensor));
  const Problem data = {.geometry = {shape_of(view, sizes_of(tensor.labels))},
                        .train = tensor.entries};
  const TrainOptions implied = implied_options(options);
  const Recipe recipe = recipe_of(with_candidate(implied, largest_candidate(data, implied)), false);
  const Problem problem = with_recipe(data, recipe);

  // The split holds a copy of the held-out entries, and a view may hold one of them all.
  const double copies_of_entries = asks_for_plain_model(options) ? 1.2 : 2;
  // The start, the result, the model and its file; or in a search, a start and two snapshots.
  const double copies_of_parameters = problem.alternating ? 7 : 4;
  return kProgramBytes + bytes_on_cpu(problem, recipe) +
         copies_of_entries * static_cast<double>(problem.train.size_bytes()) +
         copies_of_parameters * static_cast<double>(problem.geometry.size() * sizeof(float)) +
         kBytesPerLabel * static_cast<double>(problem.geometry.rows());
}

}  // namespace tenfill
