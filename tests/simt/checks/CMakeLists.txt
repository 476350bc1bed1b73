tenfill_emulate(simt_thrust_sample thrust_sample.cu)

tenfill_test(simt_tests LABEL simt
  SOURCES kernel_test.cpp library_test.cpp runtime_test.cpp
  LIBRARIES simt_thrust_sample tenfill_simt_language)
target_include_directories(simt_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/kernels)

if(TARGET tenfill_simt_initcheck)
  tenfill_test(simt_initcheck_tests LABEL simt SOURCES initcheck_test.cpp
               LIBRARIES tenfill_simt_language tenfill_simt_initcheck)
  target_include_directories(simt_initcheck_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/kernels)
  set_target_properties(simt_initcheck_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
