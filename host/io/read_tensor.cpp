// Opens a data file, and hands it to the reader of its kind.

#include <fmt/format.h>

#include <algorithm>

#include "data/cells.hpp"
#include "io/fault.hpp"
#include "io/npy.hpp"
#include "io/read_array.hpp"
#include "io/read_table.hpp"
#include "runtime/collectives.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// Opens the file for `read`, and puts its name before what is wrong with it.
template <class Read>
auto with_source(const std::filesystem::path& path, const Read& read) {
  ByteSource source(path);
  const auto cause = [&](const Fault& fault) {
    return source.proves_damaged() ? source.failure() : fault.what();
  };
  try {
    return read(source);
  } catch (const LineFault& fault) {
    throw InputError(fmt::format("{}:{}: {}", source.name(), fault.line, cause(fault)));
  } catch (const Fault& fault) {
    throw InputError(fmt::format("{}: {}", source.name(), cause(fault)));
  }
}

/// Every rank opens the file by itself, so it must be one that they can all read alike.
void require_common_file(const std::filesystem::path& path, Team& team) {
  std::error_code error;
  if (path == "-" || is_other(status(path, error))) {
    throw InputError(fmt::format(
        "{}: several ranks cannot read from a pipe or a device; save the data to a file",
        path == "-" ? "standard input" : path.string()));
  }
  const ByteSource opens(path);
  const std::vector<std::uint64_t> sizes = of_each_rank(team, file_size(path));
  if (const auto [least, most] = std::ranges::minmax(sizes); least != most) {
    throw InputError(
        fmt::format("{}: one rank finds {} bytes, and another {}; all need the same file",
                    path.string(), least, most));
  }
}

Records read_records(const Context& context, const std::filesystem::path& path, ByteSource& source,
                     const ReadOptions& options) {
  const std::string_view start = source.peek(kNpyMagic.size());
  const bool is_npz = start.starts_with("PK\3\4");
  if (!is_npz && start != kNpyMagic)
    return read_table(context, source, /*needs_value=*/true, options);

  const Portion portion = {context.team.rank(), context.team.size()};
  Records records = is_npz ? read_npz(path, options, portion) : read_npy(source, options, portion);
  records.tensor.missing = total(context.team, records.tensor.missing);
  if (!on_any_rank(context.team, !records.tensor.entries.empty()))
    throw Fault("the array has no entries: every value is missing");
  return records;
}

}  // namespace

Tensor read_tensor(const std::filesystem::path& path, const ReadOptions& options, Team& team) {
  if (team.size() > 1) require_common_file(path, team);
  const Context context = {options.threads, team};
  return with_source(path, [&](ByteSource& source) {
    Records records = read_records(context, path, source, options);
    records.tensor.readers = source.readers();
    return to_tensor(context, std::move(records), options);
  });
}

Queries read_queries(const std::filesystem::path& path, const ReadOptions& options) {
  return to_queries(with_source(path, [&](ByteSource& source) {
    return read_table({options.threads}, source, /*needs_value=*/false, options).tensor;
  }));
}

}  // namespace tenfill
