find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_subdirectory(amd)
add_subdirectory(cuda)
add_subdirectory(fuzz)

function(furrow_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0) # they take longer to optimise than to run
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

furrow_test(
  unit_tests
  SOURCES unit/damage_test.cpp
          unit/diff_property_test.cpp
          unit/diff_test.cpp
          unit/device_clock_test.cpp
          unit/device_findings_test.cpp
          unit/diagnosis_test.cpp
          unit/durations_test.cpp
          unit/function_name_test.cpp
          unit/helper_test.cpp
          unit/job_findings_test.cpp
          unit/job_test.cpp
          unit/name_cache_test.cpp
          unit/pattern_test.cpp
          unit/replay_test.cpp
          unit/ring_decoder_test.cpp
          unit/secrets_test.cpp
          unit/text_test.cpp
          unit/timebase_test.cpp
          unit/timeline_test.cpp
          unit/topology_test.cpp
          unit/view_test.cpp
          ${PROJECT_SOURCE_DIR}/src/sdk/agents/topology.cpp
  USES furrow_analysis furrow_launch furrow_probe furrow_report furrow_ring furrow_rocm_headers
       rapidcheck)

foreach(writer made_up_job made_up_excess)
  add_executable(${writer} programs/${writer}.cpp)
  target_link_libraries(${writer} PRIVATE furrow_trace)
  target_compile_options(${writer} PRIVATE -O0)
endforeach()

furrow_test(query_tests SOURCES unit/query_test.cpp USES furrow_query rapidcheck)
furrow_test(output_tests SOURCES unit/notices_test.cpp unit/terminal_text_test.cpp
            USES furrow_export rapidcheck)

furrow_test(
  concurrency_tests
  SOURCES concurrency/handles_test.cpp concurrency/recorder_test.cpp concurrency/ring_test.cpp
  USES furrow_analysis furrow_collector furrow_roctx furrow_probe furrow_ring)

# The first Python that has the packages, which on Debian is the system's own.
function(furrow_has_test_packages result candidate)
  execute_process(COMMAND ${candidate} -c "import pytest, xdist, google.protobuf"
                  RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(FURROW_TEST_PYTHON python3 VALIDATOR furrow_has_test_packages)

if(FURROW_SANITIZE STREQUAL thread)
  set(selection -m tsan)
endif()
if(FURROW_TEST_PYTHON)
  add_test(NAME end_to_end_tests
           COMMAND ${FURROW_TEST_PYTHON} -m pytest -n auto ${selection} --build=${PROJECT_BINARY_DIR} tests
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
else()
  add_test(NAME end_to_end_tests COMMAND ${CMAKE_COMMAND} -E echo
                                         "skipped: no Python with pytest; run scripts/setup")
  set_tests_properties(end_to_end_tests PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
