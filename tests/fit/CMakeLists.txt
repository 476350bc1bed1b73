tenfill_test(fit_test SOURCES
  accuracy_test.cpp compare_test.cpp components_test.cpp default_model_test.cpp expectations_test.cpp fit_test.cpp
  forecast_test.cpp gaps_test.cpp quick_update_test.cpp
  resume_test.cpp search_test.cpp sparse_test.cpp team_in_time_test.cpp team_test.cpp train_test.cpp update_test.cpp
  LIBRARIES tenfill)
target_compile_definitions(fit_test PRIVATE TENFILL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
