# The target headers_alone compiles each header of src/ by itself. A unity build would hide one that
# leans on what was included before it.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*.h)
set(units "")
foreach(header IN LISTS headers)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cc)
  file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"${header}\"\n")
  list(APPEND units ${unit})
endforeach()

add_library(headers_alone OBJECT EXCLUDE_FROM_ALL ${units})
set_target_properties(headers_alone PROPERTIES UNITY_BUILD OFF)
target_link_libraries(headers_alone PRIVATE furrow_options furrow_rocm_headers)
target_compile_definitions(headers_alone PRIVATE FURROW_SDK_STAND_INS_ONLY)
target_compile_options(headers_alone PRIVATE -O0)
