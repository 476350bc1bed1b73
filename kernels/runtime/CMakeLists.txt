add_library(tenfill_runtime STATIC collectives.cpp error.cpp memory_limit.cpp parallel.cpp team.cpp)
target_include_directories(tenfill_runtime PUBLIC ..)
target_link_libraries(tenfill_runtime PUBLIC tenfill_api fmt::fmt PRIVATE TBB::tbb)
