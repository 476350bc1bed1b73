tenfill_test(solver_test SOURCES
  accuracy_test.cpp compare_test.cpp fit_test.cpp living_test.cpp search_test.cpp team_test.cpp
  train_test.cpp
  LIBRARIES tenfill)
target_compile_definitions(solver_test PRIVATE TENFILL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
