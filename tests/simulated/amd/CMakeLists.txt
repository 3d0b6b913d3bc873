# The simulated kernel driver on which AMD's own runtimes run. See docs/testing.md.
find_path(FURROW_HSAKMT_HEADERS hsakmt.h)
find_path(FURROW_HSA_HEADERS hsa/amd_hsa_signal.h)
if(NOT FURROW_HSAKMT_HEADERS OR NOT FURROW_HSA_HEADERS)
  return()
endif()

add_library(
  simulated_hsakmt SHARED
  driver/compute_queue.cpp
  driver/copy_queue.cpp
  driver/engine.cpp
  driver/events.cpp
  driver/kernels.cpp
  driver/memory.cpp
  driver/queues.cpp
  driver/topology.cpp
  driver/unsupported.cpp)
target_include_directories(simulated_hsakmt SYSTEM PRIVATE ${FURROW_HSAKMT_HEADERS} ${FURROW_HSA_HEADERS})
target_link_options(simulated_hsakmt PRIVATE LINKER:-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map)
set_target_properties(simulated_hsakmt PROPERTIES OUTPUT_NAME hsakmt SOVERSION 1)

add_library(device_node SHARED driver/device_node.cpp)

# They stand for the kernel, so they take the project's warnings but not its sanitizers.
set(options "$<TARGET_PROPERTY:furrow_options,INTERFACE_COMPILE_OPTIONS>")
foreach(target simulated_hsakmt device_node)
  target_compile_options(${target} PRIVATE "$<FILTER:${options},EXCLUDE,sanitize>")
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
endforeach()
