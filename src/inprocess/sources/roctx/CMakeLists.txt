furrow_source(roctx USES furrow_recorder)

# The libraries that programs link to, under AMD's names. Each is whole by itself.
set(dir ${FURROW_ROCM_DIR}/lib)
set(parts furrow_roctx furrow_recorder furrow_support furrow_ring)

furrow_inside_library(furrow_sdk_roctx FILE rocprofiler-sdk-roctx DIR ${dir} EXPORTS sdk_roctx.map
                      PARTS ${parts})
set_target_properties(furrow_sdk_roctx PROPERTIES VERSION ${FURROW_SDK_VERSION}
                                                  SOVERSION ${FURROW_SDK_VERSION_MAJOR})

furrow_inside_library(furrow_roctx64 FILE roctx64 DIR ${dir} EXPORTS roctx64.map PARTS ${parts})
set_target_properties(furrow_roctx64 PROPERTIES VERSION 4.1.0 SOVERSION 4)

foreach(library furrow_sdk_roctx furrow_roctx64)
  target_link_libraries(${library} INTERFACE furrow_rocm_headers)
  install(TARGETS ${library} DESTINATION ${dir})
endforeach()

# ROCm 7 raised the library's number and left its functions as they were.
set(later_name ${PROJECT_BINARY_DIR}/${dir}/librocprofiler-sdk-roctx.so.1)
add_custom_command(TARGET furrow_sdk_roctx POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                   $<TARGET_FILE_NAME:furrow_sdk_roctx> ${later_name})
install(FILES ${later_name} DESTINATION ${dir})

# For the search path of traced programs. Without the SDK, which would displace a real ROCm's.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${FURROW_ROCTX_DIR})
foreach(name librocprofiler-sdk-roctx.so librocprofiler-sdk-roctx.so.0 librocprofiler-sdk-roctx.so.1
             libroctx64.so libroctx64.so.4)
  file(CREATE_LINK ../lib/${name} ${PROJECT_BINARY_DIR}/${FURROW_ROCTX_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${FURROW_ROCTX_DIR}/${name} DESTINATION ${FURROW_ROCTX_DIR})
endforeach()

# The two ROCTx headers give the same macros different versions, and the first to be included wins.
set_source_files_properties(roctracer_hook.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
