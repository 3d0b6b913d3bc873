find_package(nlohmann_json 3.9 REQUIRED)
find_package(yaml-cpp REQUIRED)

# The SDK's tables of names and agents are compiled in: loading its library could start tools.
add_executable(
  furrow_rocprofv3
  agents.cpp command_line.cpp csv.cpp files.cpp flags.cpp input_file.cpp job.cpp json.cpp
  json_metadata.cpp main.cpp mark_names.cpp path_keys.cpp records.cpp run.cpp sdk_json.cpp selected_trace.cpp
  sorts.cpp statistics.cpp
  summary.cpp timelines.cpp ../sdk/agents/topology.cpp ../sdk/kinds.cpp)
target_include_directories(furrow_rocprofv3 SYSTEM PRIVATE ${CEREAL_INCLUDE_DIR})
target_link_libraries(
  furrow_rocprofv3 PRIVATE furrow_export furrow_otf2 furrow_launch furrow_rocm_headers
                           nlohmann_json::nlohmann_json
                           $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
# The libraries for JSON and YAML are slow to optimise, and none of their code is hot.
target_compile_options(furrow_rocprofv3 PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
set_source_files_properties(input_file.cpp sdk_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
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
