# Every table of functions, in api/ or in a source's folder, becomes C++; see docs/api-tables.md.
# That is done while configuring, since the public headers are made then, and linters need no build.
find_program(FURROW_PYTHON python3 REQUIRED)

file(GLOB_RECURSE tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} api/*.api src/*.api)
file(GLOB generator CONFIGURE_DEPENDS api/generator/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables} ${generator})

execute_process(
  COMMAND ${FURROW_PYTHON} -B -E -m api.generator ${PROJECT_BINARY_DIR}/private/generated ${tables}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
include(${PROJECT_BINARY_DIR}/private/generated/api_headers.cmake)
