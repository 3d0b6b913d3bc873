find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_subdirectory(simulated/amd)
add_subdirectory(simulated/cuda)
add_subdirectory(fuzz)
include(headers.cmake)

# The files *_test.cpp of these folders make one program, NAME_tests.
function(furrow_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  set(name ${name}_tests)
  list(TRANSFORM arg_FOLDERS APPEND /*_test.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE ${arg_USES} rapidcheck GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0) # they take longer to optimise than to run
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

furrow_test(base FOLDERS base common USES furrow_base furrow_topology)
furrow_test(inprocess FOLDERS inprocess/recorder inprocess/sources/* rocprofiler
            USES furrow_base furrow_recorder furrow_support furrow_ring)
furrow_test(concurrency FOLDERS inprocess/concurrency
            USES furrow_summary furrow_collector furrow_roctx furrow_recorder furrow_support furrow_ring)
furrow_test(record FOLDERS record record/* USES furrow_launch furrow_ring)
target_compile_definitions(record_tests PRIVATE FURROW_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_subdirectory(record/unwind)
furrow_test(trace FOLDERS trace USES furrow_summary furrow_diagnose furrow_launch)
furrow_test(import FOLDERS import USES furrow_import)
furrow_test(analysis FOLDERS analysis USES furrow_summary furrow_diagnose furrow_diff)
furrow_test(output FOLDERS output USES furrow_export furrow_query furrow_report)

foreach(writer made_up_job made_up_excess made_up_profile made_up_stacks meanings)
  add_executable(${writer} programs/${writer}.cpp)
  target_include_directories(${writer} PRIVATE .)
  target_link_libraries(${writer} PRIVATE furrow_trace)
  target_compile_options(${writer} PRIVATE -O0)
endforeach()

add_executable(no_perf_events programs/no_perf_events.c)
add_executable(name_addresses programs/symbols/name_addresses.cpp)
target_link_libraries(name_addresses PRIVATE furrow_symbols)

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
  set(pytest ${FURROW_TEST_PYTHON} -m pytest -n auto --build=${PROJECT_BINARY_DIR})
  add_test(NAME end_to_end_tests COMMAND ${pytest} ${selection} . WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT FURROW_SANITIZE)
    # Traced against untraced once more, as in a container.
    file(GLOB_RECURSE comparisons CONFIGURE_DEPENDS test_same_*.py)
    add_test(NAME end_to_end_tests_without_perf_events COMMAND no_perf_events ${pytest} ${comparisons}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  if(FURROW_SANITIZE MATCHES address)
    # An event's whole way, from several sources to every output, in the time that CI can spare.
    add_test(NAME short_end_to_end_tests
             COMMAND ${pytest} inprocess/sources/roctx/test_roctx.py inprocess/sources/nvtx
                     inprocess/sources/cuda/test_cuda.py record/test_devices.py analysis/test_summary.py
                     output/test_formats.py
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
else()
  add_test(NAME end_to_end_tests COMMAND ${CMAKE_COMMAND} -E echo
                                         "skipped: no Python with pytest; run scripts/setup")
  set_tests_properties(end_to_end_tests PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
