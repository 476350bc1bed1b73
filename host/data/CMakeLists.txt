tenfill_host_library(tenfill_data
  canonical.cpp cells.cpp dates.cpp deal.cpp decimal.cpp id_exchange.cpp id_table.cpp labels.cpp
  sample.cpp split.cpp text.cpp)
target_link_libraries(tenfill_data PUBLIC tsl::robin_map)
