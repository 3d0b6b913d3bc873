find_package(yaml-cpp REQUIRED)

furrow_program(
  furrow_rocprofv3 PART drop_in
  USES furrow_export furrow_render furrow_otf2 furrow_launch furrow_model
       $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_sources(furrow_drop_in PRIVATE $<TARGET_OBJECTS:furrow_sdk_kinds> $<TARGET_OBJECTS:furrow_topology>)
target_include_directories(furrow_drop_in SYSTEM PUBLIC ${CEREAL_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
# RapidJSON 1.1 adds to a null pointer to see whether it needs memory.
set_source_files_properties(input_file.cpp sdk_json.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=pointer-overflow")
add_dependencies(furrow_rocprofv3 furrow_preload_library furrow_sdk_roctx furrow_roctx64 furrow_sdk_library)

# The program lies one folder below the prefix, which is how it finds that. AMD's name is a link.
set_target_properties(furrow_rocprofv3 PROPERTIES OUTPUT_NAME furrow-drop-in
                                                  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
set(bin ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/bin)
file(MAKE_DIRECTORY ${bin})
file(RELATIVE_PATH program ${bin} ${PROJECT_BINARY_DIR}/libexec/furrow-drop-in)
file(CREATE_LINK ${program} ${bin}/rocprofv3 SYMBOLIC)
install(TARGETS furrow_rocprofv3 DESTINATION libexec)
install(FILES ${bin}/rocprofv3 DESTINATION ${FURROW_ROCM_DIR}/bin)
