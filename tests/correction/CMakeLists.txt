tenfill_test(correction_test SOURCES calibration_test.cpp gate_test.cpp proposals_test.cpp reference.cpp
  LIBRARIES tenfill_correction)
