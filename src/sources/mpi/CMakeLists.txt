# From mpi.api comes FURROW_MPI_FUNCTIONS(X), which is
# X(name, behaviour, form, is_large, how many parameters, "their names") for every function.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mpi.api)
file(STRINGS mpi.api lines REGEX "^[a-z]")
set(forms kBlocking kNonBlocking kPersistent)
set(macro "// Generated from mpi.api.\n#pragma once\n\n#define FURROW_MPI_FUNCTIONS(X)")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^([a-z_]+) +(.*): ?(.*)$" whole "${line}")
  set(behaviour ${CMAKE_MATCH_1})
  string(REPLACE " " ";" names "${CMAKE_MATCH_2}")
  string(REPLACE " " ";" first_parameters "${CMAKE_MATCH_3}")
  foreach(name form IN ZIP_LISTS names forms)
    if(NOT name)
      break()
    endif()
    set(parameters "${first_parameters}")
    if(NOT form STREQUAL kBlocking)
      list(REMOVE_ITEM parameters status)
      if(form STREQUAL kPersistent AND NOT tag IN_LIST parameters)
        list(APPEND parameters info)
      endif()
      list(APPEND parameters request)
    endif()
    list(LENGTH parameters count)
    list(JOIN parameters " " parameters)
    set(rest "${count}, \"${parameters}\")")
    string(APPEND macro " \\\n  X(MPI_${name}, ${behaviour}, ${form}, false, ${rest}")
    if(form STREQUAL kPersistent AND parameters MATCHES info) # Open MPI had them before MPI 4
      string(APPEND macro " \\\n  X(MPIX_${name}, ${behaviour}, ${form}, false, ${rest}")
    endif()
    if(parameters MATCHES " (count|recvcounts?|disp_unit|size_addr)( |$)")
      string(APPEND macro " \\\n  X(MPI_${name}_c, ${behaviour}, ${form}, true, ${rest}")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/mpi_functions.h CONTENT "${macro}\n" @ONLY)

furrow_inside_part(
  mpi
  SOURCES attach.cpp call.cpp collectives.cpp communicator.cpp completion.cpp constructors.cpp
          functions.cpp library.cpp messages.cpp one_sided.cpp point_to_point.cpp requests.cpp
  USES furrow_probe)
furrow_keep_scalar(mpi)
