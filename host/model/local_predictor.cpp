#include "model/local_predictor.hpp"

namespace tenfill {

LocalPredictor::LocalPredictor(std::span<const Member> members,
                               const std::vector<std::size_t>& sizes,
                               const std::optional<Timeline>& timeline,
                               const Correction& correction, const TensorPart& observed,
                               int threads)
    : layout(sizes, timeline, correction),
      values(values_by_series(observed, layout.order, layout.keys, threads, correction.wild)),
      base(members, sizes, layout.order, correction.transform),
      corrector(layout, values, base, threads) {}

}  // namespace tenfill
