tenfill_host_library(tenfill_report
  comparison.cpp examples_section.cpp hinge_comparison.cpp hinge_json.cpp json.cpp missing_map.cpp
  page.cpp plot.cpp solver_section.cpp training_page.cpp verdict.cpp)
target_link_libraries(tenfill_report PRIVATE tenfill_model nlohmann_json::nlohmann_json)
