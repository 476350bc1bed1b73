tenfill_host_library(tenfill_report
  comparison.cpp hinge_comparison.cpp hinge_json.cpp json.cpp page.cpp plot.cpp training_page.cpp)
target_link_libraries(tenfill_report PRIVATE tenfill_data nlohmann_json::nlohmann_json)
