# One folder of the host code. Its headers are included as "folder/name.hpp".
function(tenfill_host_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/host)
  target_link_libraries(${name} PUBLIC tenfill_seam)
endfunction()

add_subdirectory(data)
add_subdirectory(correction)
add_subdirectory(io)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(hinge)
add_subdirectory(fit)
