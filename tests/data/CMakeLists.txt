tenfill_test(data_test SOURCES data_test.cpp series_test.cpp times_test.cpp LIBRARIES tenfill_data)
