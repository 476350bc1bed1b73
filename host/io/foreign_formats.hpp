#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

// Formats that tenfill does not read, but that people have. Each is named, with a way in.

namespace tenfill {

inline constexpr std::string_view kSpreadsheetRefusal =
    "this is a spreadsheet; save the sheet as CSV, or pass pandas.read_excel's frame to tenfill in "
    "Python";

/// The refusal of a file that begins so; nothing if it is of none of these formats.
inline std::optional<std::string> why_foreign(std::string_view start) {
  using namespace std::string_view_literals;
  struct Format {
    std::string_view magic, refusal;
  };
  constexpr std::array kFormats = {
      Format{"PAR1\x15",
             "this is a Parquet file; pass pandas.read_parquet's frame to tenfill in Python, or "
             "save it as CSV"},
      Format{"ARROW1\0"sv,
             "this is an Arrow or Feather file; pass pandas.read_feather's frame to tenfill in "
             "Python, or save it as CSV"},
      Format{"\xd0\xcf\x11\xe0", kSpreadsheetRefusal},
      Format{"MATLAB 5.0 MAT-file",
             "this is a MATLAB .mat file; load it with scipy.io.loadmat, and save the array as "
             ".npy with numpy.save"},
      Format{"MATLAB 7.3 MAT-file",
             "this is a MATLAB .mat file; load it with h5py, and save the array as .npy with "
             "numpy.save"},
      Format{"\x89HDF",
             "this is an HDF5 or NetCDF file; open it with xarray or h5py, and pass the array to "
             "tenfill.complete in Python"},
      Format{"CDF\1",
             "this is a NetCDF file; open it with xarray, and pass the array to tenfill.complete "
             "in Python"},
      Format{"SQLite format 3\0"sv, "this is an SQLite database; export the table as CSV"}};
  const auto* const found = std::ranges::find_if(
      kFormats, [&](const Format& format) { return start.starts_with(format.magic); });
  return found != kFormats.end() ? std::optional(std::string(found->refusal)) : std::nullopt;
}

}  // namespace tenfill
