furrow_inside_part(sdk FOLDERS amd ompt USES furrow_model furrow_rocm_headers)
target_compile_definitions(furrow_sdk PRIVATE FURROW_SDK_STAND_INS_ONLY)

set(dir ${FURROW_ROCM_DIR}/lib)
furrow_inside_library(furrow_sdk_library FILE rocprofiler-sdk DIR ${dir} EXPORTS exports.map
                      PARTS furrow_amd furrow_sdk furrow_sdk_kinds furrow_topology furrow_libgomp furrow_support)
# A private copy of the few parts that it uses, so that it loads beside any other C++ runtime.
target_link_options(furrow_sdk_library PRIVATE -static-libstdc++ LINKER:--gc-sections)
set_target_properties(furrow_sdk_library PROPERTIES VERSION ${FURROW_SDK_VERSION}
                                                    SOVERSION ${FURROW_SDK_VERSION_MAJOR})
target_link_libraries(furrow_sdk_library INTERFACE furrow_rocm_headers)
install(TARGETS furrow_sdk_library DESTINATION ${dir})

add_subdirectory(libomp_alias)
