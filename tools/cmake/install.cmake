# The program, the shared library with its headers and CMake package, and a .deb of them all.

include(CMakePackageConfigHelpers)

# It exports only tenfill's own names, so that its CUDA runtime never meets that of a program.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
add_library(tenfill_shared SHARED
  $<TARGET_OBJECTS:tenfill_data> $<TARGET_OBJECTS:tenfill_hinge> $<TARGET_OBJECTS:tenfill_io>
  $<TARGET_OBJECTS:tenfill_model> $<TARGET_OBJECTS:tenfill_report> $<TARGET_OBJECTS:tenfill_fit>)
target_link_libraries(tenfill_shared PRIVATE tenfill)
target_link_options(tenfill_shared PRIVATE LINKER:--version-script=${exports})
target_include_directories(tenfill_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tenfill_shared INTERFACE cxx_std_20)
set_target_properties(tenfill_shared PROPERTIES
  OUTPUT_NAME tenfill EXPORT_NAME tenfill LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(tenfill::tenfill ALIAS tenfill_shared)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tenfill)
write_basic_package_version_file(tenfill-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS tenfill_cli)
if(TENFILL_HAS_MPI)
  # A cluster's MPI seldom lies where the loader looks.
  set_target_properties(tenfill_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tenfill_mpi)
endif()
install(TARGETS tenfill_shared EXPORT tenfill)
install(EXPORT tenfill NAMESPACE tenfill:: FILE tenfill-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/tenfill-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY include/tenfill TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The tenfill project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  if(TENFILL_HAS_CUDA)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS libcublas12)
  endif()
  include(CPack)
endif()
