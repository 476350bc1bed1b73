add_library(conformance_suite OBJECT general_cases.cpp plain_cases.cpp suite.cpp team_cases.cpp)
target_include_directories(conformance_suite PUBLIC ..)
target_link_libraries(conformance_suite PUBLIC tenfill_data tenfill_reference GTest::gtest)

tenfill_test(conformance_cpu SOURCES cpu_test.cpp LIBRARIES conformance_suite tenfill_cpu)

if(TENFILL_HAS_CUDA)
  add_library(conformance_cuda_subjects OBJECT cuda_correction_test.cpp cuda_test.cpp)
  target_link_libraries(conformance_cuda_subjects PUBLIC conformance_suite tenfill_correction)
  tenfill_test(conformance_cuda LABEL gpu SOURCES cuda_fit_test.cpp
    LIBRARIES conformance_suite conformance_cuda_subjects tenfill)
  tenfill_test(conformance_emulated LABEL simt BOTH_ORDERS
    LIBRARIES conformance_suite conformance_cuda_subjects tenfill_cuda_emulated)
endif()
