# planted.cpp, built in each way that gives an unwinder different work.
set(way_plain -O0)
set(way_optimised -O2 -fomit-frame-pointer)
set(way_hardened -O2 -fno-omit-frame-pointer -fstack-clash-protection)
set(way_debug_frame -O2 -g -gz -fno-asynchronous-unwind-tables -fno-unwind-tables)
set(way_no_tables -O2 -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND way_hardened -mbranch-protection=standard)
endif()

function(plant target way)
  target_compile_options(${target} PRIVATE -fno-exceptions ${way_${way}})
  target_link_libraries(${target} PRIVATE pthread)
  set_target_properties(${target} PROPERTIES PREFIX "" UNITY_BUILD OFF
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(record_tests ${target})
endfunction()

foreach(way plain optimised hardened debug_frame no_tables)
  add_library(planted_${way} MODULE planted.cpp)
  plant(planted_${way} ${way})
endforeach()
target_link_options(planted_debug_frame PRIVATE -gz)
target_link_options(planted_no_tables PRIVATE -Wl,--build-id=none)

add_executable(planted_dynamic planted.cpp)
plant(planted_dynamic plain)
add_executable(planted_static planted.cpp)
plant(planted_static optimised)
target_link_options(planted_static PRIVATE -static -Wl,--no-eh-frame-hdr)

target_compile_definitions(record_tests PRIVATE FURROW_PLANTED_DIR="${CMAKE_CURRENT_BINARY_DIR}")
