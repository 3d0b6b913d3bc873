add_library(fuzz_parsers STATIC filters.cpp import_chrome.cpp import_databases.cpp input_files.cpp parsers.cpp
                                python.cpp readings.cpp ring.cpp sample_job.cpp trace.cpp unwinding.cpp viewer.cpp)
target_include_directories(fuzz_parsers PUBLIC ..)
target_compile_definitions(fuzz_parsers PUBLIC FURROW_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_parsers PUBLIC furrow_collector furrow_cli furrow_drop_in furrow_c_reader furrow_unwind)
target_compile_options(fuzz_parsers PRIVATE -O0) # they take longer to optimise than to replay

# A library for `symbols` to start from, which is small enough to be an input.
add_library(fuzz_module MODULE small_module.cpp)
target_compile_options(fuzz_module PRIVATE -g -O2 -fno-sanitize=all)
target_link_options(fuzz_module PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,noseparate-code,-z,norelro)
target_compile_definitions(fuzz_parsers PRIVATE FURROW_SMALL_MODULE="$<TARGET_FILE:fuzz_module>")
target_sources(fuzz_parsers PRIVATE import_otf2.cpp symbols.cpp)
add_dependencies(fuzz_parsers fuzz_module)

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
