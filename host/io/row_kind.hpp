#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/table_format.hpp"

namespace tenfill {

enum class RowKind : std::uint8_t { kRecord, kBlank, kComment, kHeader, kTotal };

/// "Total", "Grand Total" and the like.
bool means_total(std::string_view field);

/// What a line below the header is. Throws Fault if it can only be a record of the wrong width.
RowKind kind_of(const Record& record, const TableFormat& format);

/// The id in one of the format's id columns. A date and its clock are joined in `room`.
inline std::string_view id_field(const Record& record, const TableFormat& format, std::size_t id,
                                 std::string& room) {
  const std::string_view field = record.fields()[format.id_columns[id]];
  if (!format.clock_column || !format.is_joined(id)) return field;
  return room.assign(field).append(" ").append(record.fields()[*format.clock_column]);
}

}  // namespace tenfill
