# The parsers of the two programs are in no library, so they are compiled again here.
set(src ${PROJECT_SOURCE_DIR}/src)
add_library(
  fuzz_parsers STATIC
  filters.cpp input_files.cpp parsers.cpp readings.cpp ring.cpp sample_job.cpp trace.cpp viewer.cpp
  ${src}/cli/messages.cpp ${src}/cli/reading.cpp ${src}/cli/selection.cpp ${src}/cli/values.cpp
  ${src}/cli/elsewhere.cpp ${src}/reader/filter.cpp
  ${src}/rocprofv3/command_line.cpp ${src}/rocprofv3/flags.cpp ${src}/rocprofv3/input_file.cpp
  ${src}/rocprofv3/job.cpp ${src}/rocprofv3/path_keys.cpp)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(yaml-cpp REQUIRED)
target_include_directories(fuzz_parsers PUBLIC ..)
target_compile_definitions(fuzz_parsers PUBLIC FURROW_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(
  fuzz_parsers
  PUBLIC furrow_collector furrow_launch furrow_otf2 furrow_query furrow_report furrow_rocpd
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_compile_options(fuzz_parsers PRIVATE -O0) # they take longer to optimise than to replay

add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_parsers)
target_compile_options(fuzz_replay PRIVATE -O0)
add_test(NAME fuzz_replay COMMAND fuzz_replay)
set_tests_properties(fuzz_replay PROPERTIES TIMEOUT 300)

if(FURROW_SANITIZE MATCHES fuzzer)
  # Here a change to one file should not cost the time of all.
  set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD OFF)
  add_executable(fuzzer libfuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_parsers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
