tenfill_test(data_test SOURCES data_test.cpp merge_entries_test.cpp next_times_test.cpp series_test.cpp
  times_test.cpp LIBRARIES tenfill_data)
