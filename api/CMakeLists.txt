# Each .api file lists one API's operations in the order of their ids, which are ABI: add only at the
# end. A line is a name, a name and its C parameters, or a whole C prototype. From NAME.api come:
#   FURROW_IDS_NAME            the enumerators, for the public headers
#   FURROW_ARGS_NAME           the members of the union of arguments, for the same
#   FURROW_NAME_NAMES(X)       X(operation) for every line, in generated/api_tables.h
#   FURROW_NAME_CALLS(X)       X(operation, parameter...) for each with parameters and no result
#   FURROW_NAME_PROTOTYPES(X)  X(id, operation, "parameter\0...", function type) for each prototype
set(macros "// Generated from api/*.api.\n#pragma once\n")
set(word "[A-Za-z0-9_]+")

file(GLOB tables CONFIGURE_DEPENDS *.api)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
foreach(table IN LISTS tables)
  cmake_path(GET table STEM api)
  string(TOUPPER ${api} API)
  string(REGEX MATCH "^[a-z]+" family ${api})
  string(REPLACE "OMPT_API" "OMPT" prefix ROCPROFILER_${API}_API_ID)

  set(ids "  ${prefix}_NONE = -1,\n")
  foreach(text args names calls prototypes)
    set(${text} "")
  endforeach()
  file(STRINGS ${table} lines)
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^([^(]* )?(${word})(\\((.*)\\))?$" whole "${line}")
    set(result "${CMAKE_MATCH_1}")
    set(operation "${CMAKE_MATCH_2}")
    set(list "${CMAKE_MATCH_4}")
    string(APPEND ids "  ${prefix}_${operation},\n")
    string(APPEND names " \\\n  X(${operation})")
    if(NOT line MATCHES "\\)$")
      continue()
    endif()

    # A pointer to a function has parameters of its own.
    string(REGEX MATCHALL "[^ ,]([^,(]|\\([^)]*\\))+" members "${list}")
    list(TRANSFORM members REPLACE "^.*\\(\\*(${word})\\).*$" "\\1" OUTPUT_VARIABLE parameters)
    list(TRANSFORM parameters REPLACE "^.* " "")
    if(result)
      list(JOIN parameters "\\0" parameters)
      string(APPEND prototypes
             " \\\n  X(${prefix}_${operation}, ${operation}, \"${parameters}\", ${result}(${list}))")
    else()
      list(PREPEND parameters ${operation})
      list(JOIN parameters ", " parameters)
      string(APPEND calls " \\\n  X(${parameters})")
    endif()
    if(NOT members)
      set(members "rocprofiler_${family}_api_no_args no_args")
    endif()
    list(JOIN members ";\n    " members)
    string(APPEND args "  struct {\n    ${members};\n  } ${operation};\n")
  endforeach()

  set(FURROW_IDS_${api} "${ids}  ${prefix}_LAST" PARENT_SCOPE)
  string(REGEX REPLACE "\n$" "" args "${args}")
  set(FURROW_ARGS_${api} "${args}" PARENT_SCOPE)
  string(APPEND macros "\n#define FURROW_${API}_NAMES(X)${names}\n"
         "\n#define FURROW_${API}_CALLS(X)${calls}\n"
         "\n#define FURROW_${API}_PROTOTYPES(X)${prototypes}\n")
endforeach()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/api_tables.h CONTENT "${macros}" @ONLY)
