# Language level, warnings and sanitizers for every target of the project.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers that leave members at their defaults are the project's way to pass options.
set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                -Wno-missing-field-initializers)
# Position-independent code may then still inline its own functions.
list(APPEND cxx_options -fno-semantic-interposition)
if(TENFILL_WERROR)
  list(APPEND cxx_options -Werror)
endif()
if(TENFILL_SANITIZE)
  list(APPEND cxx_options -fsanitize=${TENFILL_SANITIZE} -fno-sanitize-recover=all
                          -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TENFILL_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")
