tenfill_test(model_test SOURCES gap_scores_test.cpp generate_test.cpp levels_test.cpp scores_test.cpp
  LIBRARIES tenfill_model)
