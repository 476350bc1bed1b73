# The commands without the library, so that they can be linked against an emulated GPU too.
add_library(tenfill_commands STATIC
  answers_table.cpp console.cpp files.cpp interrupt.cpp json.cpp model_notes.cpp options.cpp program.cpp
  reading.cpp reading_summary.cpp summary.cpp
  anomalies.cpp compare.cpp devices.cpp eval.cpp export.cpp fill.cpp forecast.cpp generate.cpp info.cpp
  predict.cpp top.cpp train.cpp
  hinge_compare.cpp hinge_predict.cpp hinge_summary.cpp hinge_train.cpp)
target_include_directories(tenfill_commands INTERFACE ..)
target_link_libraries(tenfill_commands PUBLIC tenfill_api
                      PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(program.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENFILL_VERSION="${PROJECT_VERSION}")

add_executable(tenfill_cli main.cpp)
target_link_libraries(tenfill_cli PRIVATE tenfill_commands tenfill)
set_target_properties(tenfill_cli PROPERTIES OUTPUT_NAME tenfill)
