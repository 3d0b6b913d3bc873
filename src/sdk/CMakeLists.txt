furrow_inside_part(
  sdk
  SOURCES agents/agents.cpp
          agents/topology.cpp
          api/call.cpp
          api/call_arguments.cpp
          api/dispatch_table.cpp
          api/hsa_tables.cpp
          api/operations.cpp
          api/redirect.cpp
          arguments.cpp
          basics.cpp
          buffer.cpp
          buffer_api.cpp
          callback_thread.cpp
          clock.cpp
          context.cpp
          current_call.cpp
          device/allocations.cpp
          device/attach.cpp
          device/code_objects.cpp
          device/copies.cpp
          device/devices.cpp
          device/dispatches.cpp
          device/host_clock.cpp
          device/host_functions.cpp
          device/loaded_code.cpp
          device/program_signals.cpp
          device/queues.cpp
          device/runtime.cpp
          device/scratch.cpp
          device/watcher.cpp
          device/work.cpp
          discovery.cpp
          event.cpp
          external_ids.cpp
          hardware_services.cpp
          kinds.cpp
          marker.cpp
          module_exit.cpp
          ompt/callbacks.cpp
          ompt/entry_points.cpp
          ompt/scopes.cpp
          ompt/slots.cpp
          ompt/start.cpp
          own_threads.cpp
          registration.cpp
          routes.cpp
          tables.cpp
          thread.cpp
  USES furrow_model furrow_rocm_headers)
target_compile_definitions(furrow_sdk PRIVATE FURROW_SDK_STAND_INS_ONLY)
# Most of the work of compiling, and it seldom changes.
set_source_files_properties(api/operations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(dir ${FURROW_ROCM_DIR}/lib)
furrow_inside_library(furrow_sdk_library FILE rocprofiler-sdk DIR ${dir} EXPORTS exports.map
                      PARTS furrow_sdk furrow_libgomp furrow_loaded_object)
# A private copy of the few parts that it uses, so that it loads beside any other C++ runtime.
target_link_options(furrow_sdk_library PRIVATE -static-libstdc++ LINKER:--gc-sections)
set_target_properties(furrow_sdk_library PROPERTIES VERSION ${FURROW_SDK_VERSION}
                                                    SOVERSION ${FURROW_SDK_VERSION_MAJOR})
target_link_libraries(furrow_sdk_library INTERFACE furrow_rocm_headers)
install(TARGETS furrow_sdk_library DESTINATION ${dir})

add_subdirectory(entrance)
add_subdirectory(libomp_alias)
