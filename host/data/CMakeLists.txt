tenfill_host_library(tenfill_data
  bins.cpp canonical.cpp cells.cpp clock.cpp dates.cpp deal.cpp decimal.cpp id_exchange.cpp
  id_table.cpp labels.cpp sample.cpp spellings.cpp split.cpp text.cpp time_order.cpp)
target_link_libraries(tenfill_data PUBLIC tsl::robin_map PRIVATE date::date-tz)
