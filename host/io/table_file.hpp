#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/byte_source.hpp"
#include "io/fault.hpp"
#include "io/ids.hpp"
#include "io/table_format.hpp"
#include "tenfill/error.hpp"

namespace tenfill {

/// Runs `read`, and puts the source's name before what is wrong with it.
template <class Read>
auto naming_faults(ByteSource& source, const Read& read) {
  const auto cause = [&](const Fault& fault) {
    return source.proves_damaged() ? source.failure() : fault.what();
  };
  try {
    return read();
  } catch (const LineFault& fault) {
    throw InputError(fmt::format("{}:{}: {}", source.name(), fault.line, cause(fault)));
  } catch (const Fault& fault) {
    throw InputError(fmt::format("{}: {}", source.name(), cause(fault)));
  }
}

/// The start of a text as `detect_format` takes it. `peek(count)` gives its first bytes.
std::string table_start(const std::function<std::string_view(std::size_t)>& peek);

/// The format of the table that the source begins with. It reads nothing. Throws InputError.
TableFormat peek_format(ByteSource& source, bool needs_value, const ReadOptions& options,
                        const TableFormat* first);

/// For each mode, how its ids are read.
std::vector<IdRules> id_rules(const TableFormat& format, const ReadOptions& options,
                              const Schema& schema);

}  // namespace tenfill
