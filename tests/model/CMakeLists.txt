tenfill_test(model_test SOURCES generate_test.cpp levels_test.cpp scores_test.cpp LIBRARIES tenfill_model)
