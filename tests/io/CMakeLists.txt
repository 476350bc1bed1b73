tenfill_test(io_test SOURCES columns_test.cpp columns_property_test.cpp array_test.cpp members_file_test.cpp
                             model_file_test.cpp parts_test.cpp table_test.cpp team_test.cpp
                     LIBRARIES tenfill_io BZip2::BZip2 LibLZMA::LibLZMA ${ZSTD_LIBRARY} ZLIB::ZLIB)
target_compile_definitions(io_test PRIVATE TENFILL_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
