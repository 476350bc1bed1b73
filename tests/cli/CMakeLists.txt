tenfill_test(cli_test SOURCES answers_test.cpp commands_test.cpp compare_test.cpp
             hinge_test.cpp process.cpp train_test.cpp
             LIBRARIES tenfill nlohmann_json::nlohmann_json LABEL cli)
target_include_directories(cli_test PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(cli_test PRIVATE TENFILL_PROGRAM="$<TARGET_FILE:tenfill_cli>"
                           TENFILL_VERSION="${PROJECT_VERSION}")
add_dependencies(cli_test tenfill_cli)
