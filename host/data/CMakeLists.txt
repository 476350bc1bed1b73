tenfill_host_library(tenfill_data
  bins.cpp borrow_series.cpp calendar_names.cpp canonical.cpp cells.cpp clock.cpp dates.cpp deal.cpp decimal.cpp
  find_timeline.cpp
  gap_pieces.cpp gaps.cpp id_exchange.cpp id_table.cpp labels.cpp line_sample.cpp merge_back.cpp merge_entries.cpp
  next_times.cpp period.cpp sample.cpp series.cpp spellings.cpp split.cpp text.cpp time_order.cpp timeline.cpp)
target_link_libraries(tenfill_data PUBLIC tsl::robin_map PRIVATE date::date-tz Eigen3::Eigen)
