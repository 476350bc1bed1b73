execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not held to this project's warnings.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(tenfill_python NB_SUPPRESS_WARNINGS answers.cpp hinge.cpp module.cpp tables.cpp tensor.cpp)
# It would take the system's robin-map, which can be too old for it.
target_include_directories(nanobind-static PRIVATE ${NB_DIR}/ext/robin_map/include)
target_compile_options(tenfill_python PRIVATE ${warnings})
target_compile_definitions(tenfill_python PRIVATE TENFILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tenfill_python PRIVATE tenfill)
target_link_options(tenfill_python PRIVATE LINKER:--exclude-libs,ALL)

# The package can be imported from the build folder's python/.
set(package ${PROJECT_BINARY_DIR}/python/tenfill)
set_target_properties(tenfill_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tenfill CONFIGURE_DEPENDS tenfill/*.py*)
foreach(file IN LISTS files)
  configure_file(tenfill/${file} ${package}/${file} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS tenfill_python DESTINATION tenfill)
  install(TARGETS tenfill_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
