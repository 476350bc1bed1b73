include(GoogleTest)

# tenfill_test(NAME SOURCES ... LIBRARIES ... [LABEL label] [BOTH_ORDERS])
# BOTH_ORDERS runs each test a second time, with the emulator's streams and threads reversed.
function(tenfill_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BOTH_ORDERS" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck)
  # Optimising the tests themselves would take far longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_PREFIX ${name}.
                       PROPERTIES LABELS ${arg_LABEL} ENVIRONMENT RC_PARAMS=seed=1)
  if(arg_BOTH_ORDERS)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                         TEST_PREFIX ${name}.reverse.
                         PROPERTIES LABELS ${arg_LABEL} ENVIRONMENT TENFILL_SIMT_ORDER=reverse)
  endif()
endfunction()

add_subdirectory(data)
add_subdirectory(correction)
add_subdirectory(io)
add_subdirectory(model)
add_subdirectory(fit)
add_subdirectory(hinge)
add_subdirectory(conformance)
add_subdirectory(cli)
add_subdirectory(fuzz)
add_subdirectory(python)
if(TENFILL_HAS_CUDA)
  add_subdirectory(simt)
  add_subdirectory(emulated)
endif()
