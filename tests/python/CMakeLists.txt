# The program against the independent oracle and on real data, both under $TENFILL_SHARED_DIR; the
# installed library; and the Python package.

function(has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(TENFILL_PYTHON python3 VALIDATOR has_numpy DOC "A Python with NumPy")

# The second argument is the program under test.
function(tenfill_python_test name target)
  add_test(NAME python.${name} COMMAND ${TENFILL_PYTHON} -B -m unittest --verbose ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES LABELS shared
    ENVIRONMENT TENFILL_PROGRAM=$<TARGET_FILE:${target}> SKIP_REGULAR_EXPRESSION "OK \\(skipped")
  if(NOT TENFILL_PYTHON)
    set_tests_properties(python.${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

tenfill_python_test(test_oracle tenfill_cli)
tenfill_python_test(test_hinge tenfill_cli)
tenfill_python_test(test_real_data.OnTheCpu tenfill_cli)
tenfill_python_test(test_real_data.Flights tenfill_cli)
tenfill_python_test(test_real_data.AnyShape tenfill_cli)
tenfill_python_test(test_arrays tenfill_cli)
if(TENFILL_HAS_CUDA)
  tenfill_python_test(test_real_data.OnTheEmulator tenfill_emulated_cli)
endif()
if(TENFILL_HAS_CUDA AND TENFILL_BENCH)
  tenfill_python_test(test_bundle tenfill_emulated_cli)
  set_tests_properties(python.test_bundle PROPERTIES LABELS simt)
endif()

if(NOT TENFILL_SANITIZE)
  tenfill_python_test(test_install tenfill_cli)
  set_tests_properties(python.test_install PROPERTIES LABELS install)
  set_property(TEST python.test_install APPEND PROPERTY ENVIRONMENT TENFILL_BUILD=${PROJECT_BINARY_DIR})
endif()
if(TENFILL_BINDINGS)
  set(TENFILL_PYTHON ${Python_EXECUTABLE})
  foreach(name IN ITEMS test_completer test_classifier test_package)
    tenfill_python_test(${name} tenfill_cli)
    set_tests_properties(python.${name} PROPERTIES LABELS python)
    set_property(TEST python.${name} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()
