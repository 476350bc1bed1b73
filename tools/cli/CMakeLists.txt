# The whole program but the library, so that it can be linked against an emulated GPU too.
add_library(tenfill_commands OBJECT
  console.cpp files.cpp interrupt.cpp json.cpp main.cpp options.cpp reading.cpp summary.cpp
  compare.cpp devices.cpp eval.cpp export.cpp fill.cpp generate.cpp info.cpp predict.cpp top.cpp train.cpp
  hinge_compare.cpp hinge_predict.cpp hinge_summary.cpp hinge_train.cpp)
target_link_libraries(tenfill_commands PRIVATE tenfill_api CLI11::CLI11 fmt::fmt
                      nlohmann_json::nlohmann_json)
set_source_files_properties(main.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENFILL_VERSION="${PROJECT_VERSION}")

add_executable(tenfill_cli)
target_link_libraries(tenfill_cli PRIVATE tenfill_commands tenfill)
set_target_properties(tenfill_cli PROPERTIES OUTPUT_NAME tenfill)
