tenfill_test(io_test SOURCES columns_test.cpp columns_property_test.cpp array_test.cpp members_file_test.cpp
                             model_file_test.cpp table_test.cpp team_test.cpp
                     LIBRARIES tenfill_io ZLIB::ZLIB)
target_compile_definitions(io_test PRIVATE TENFILL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
