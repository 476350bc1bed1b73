tenfill_host_library(tenfill_forecast forecaster.cpp past.cpp)
target_link_libraries(tenfill_forecast PUBLIC tenfill_correction)
target_compile_options(tenfill_forecast PRIVATE -fno-math-errno -fno-trapping-math)
