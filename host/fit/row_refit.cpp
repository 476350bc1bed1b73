#include "fit/row_refit.hpp"

namespace tenfill {

MemberFit refit_rows(const FitContext& context, const WarmStart& start, const TensorPart& like,
                     std::span<Entry> entries, const TrainOptions& options) {
  constexpr std::size_t kAlternatingSteps = 3;
  constexpr std::size_t kOtherSteps = 12;
  const Schema schema;
  const TensorPart none = like.with({});
  const Parts parts = {.split = {entries},
                       .train = like.with(entries),
                       .valid = none,
                       .test = none,
                       .train_count = entries.size(),
                       .schema = schema};
  const Tuning& tuning = start.member.tuning;
  // Tables would count in the cells of the frozen rows, which have no entries here.
  const TrainOptions steps = {
      .solver = tuning.is_drawn ? Solver::kAls : Solver::kAuto,
      .max_iterations = tuning.strengths || tuning.is_signed ? kAlternatingSteps : kOtherSteps,
      .tolerance = 0,
      .device =
          options.device.kind == Device::Kind::kCuda ? options.device : Device{Device::Kind::kCpu},
      .path = start.frozen[0].empty() ? Path::kAuto : Path::kEntries,
      .seed = options.seed};
  MemberFit fit =
      fit_member(context, parts, {start.member.view, false, start.frozen}, steps, &start);
  const bool is_signed = fit.member.tuning.is_signed;
  fit.member.tuning = tuning;
  fit.member.tuning.is_signed = is_signed;
  return fit;
}

}  // namespace tenfill
