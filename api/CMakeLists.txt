# Each .api file lists one API's operations in the order of their ids, which are ABI: add only at the
# end. A line is a name, or a name and its C parameters. From NAME.api come:
#   FURROW_IDS_NAME         the enumerators, for the public headers
#   FURROW_ARGS_NAME        the members of the union of arguments, for the same
#   FURROW_NAME_NAMES(X)    X(operation) for every line, in generated/api_tables.h
#   FURROW_NAME_CALLS(X)    X(operation, parameter...) for every line with parameters, in the same
set(macros "// Generated from api/*.api.\n#pragma once\n")

file(GLOB tables CONFIGURE_DEPENDS *.api)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
foreach(table IN LISTS tables)
  cmake_path(GET table STEM api)
  string(TOUPPER ${api} API)
  string(REGEX MATCH "^[a-z]+" family ${api})
  string(REPLACE "OMPT_API" "OMPT" prefix ROCPROFILER_${API}_API_ID)

  set(ids "  ${prefix}_NONE = -1,\n")
  set(args "")
  set(names "")
  set(calls "")
  file(STRINGS ${table} lines)
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^[A-Za-z0-9_]+" operation "${line}")
    string(APPEND ids "  ${prefix}_${operation},\n")
    string(APPEND names " \\\n  X(${operation})")
    if(line MATCHES "\\((.+)\\)$")
      string(REPLACE ", " ";\n    " members "${CMAKE_MATCH_1}")
      string(REGEX REPLACE "[^,]* ([A-Za-z0-9_]+)" " \\1" parameters "${CMAKE_MATCH_1}")
      string(APPEND calls " \\\n  X(${operation},${parameters})")
    elseif(line MATCHES "\\(\\)$")
      set(members "rocprofiler_${family}_api_no_args no_args")
      string(APPEND calls " \\\n  X(${operation})")
    else()
      continue()
    endif()
    string(APPEND args "  struct {\n    ${members};\n  } ${operation};\n")
  endforeach()

  set(FURROW_IDS_${api} "${ids}  ${prefix}_LAST" PARENT_SCOPE)
  string(REGEX REPLACE "\n$" "" args "${args}")
  set(FURROW_ARGS_${api} "${args}" PARENT_SCOPE)
  string(APPEND macros "\n#define FURROW_${API}_NAMES(X)${names}\n"
         "\n#define FURROW_${API}_CALLS(X)${calls}\n")
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/api_tables.h CONTENT "${macros}" @ONLY)
