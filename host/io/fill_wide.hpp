#pragma once

#include "io/output_file.hpp"
#include "tenfill/answers.hpp"

namespace tenfill {

/// `fill` as a wide table. Where the text of the table is at hand, in `observed` or else in the
/// model, only its gaps change. Otherwise the table is made anew, with this separator.
FillReport fill_wide(const ReadyModel& ready, const Labels& slice, const Tensor& observed,
                     char separator, OutputFile& file, bool gzipped, int threads);

}  // namespace tenfill
