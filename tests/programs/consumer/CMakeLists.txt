# A user's project, which gets Furrow from FURROW_URL or else from an install.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(FURROW_URL)
  include(FetchContent)
  FetchContent_Declare(furrow GIT_REPOSITORY ${FURROW_URL} GIT_TAG main)
  FetchContent_MakeAvailable(furrow)
else()
  find_package(furrow REQUIRED)
  find_package(rocprofiler-sdk REQUIRED PATHS ${furrow_ROCM_PATH} NO_DEFAULT_PATH)
  find_package(rocprofiler-sdk-roctx REQUIRED PATHS ${furrow_ROCM_PATH} NO_DEFAULT_PATH)
endif()
include(CTest)

add_executable(steps steps.c)
target_link_libraries(steps PRIVATE furrow::roctx furrow::instrumentation)

add_executable(amd_steps steps.c)
target_link_libraries(amd_steps PRIVATE rocprofiler-sdk-roctx::rocprofiler-sdk-roctx
                                        rocprofiler-sdk::rocprofiler-sdk)

add_executable(slow_ranges slow_ranges.c)
target_link_libraries(slow_ranges PRIVATE furrow::reader)

add_custom_target(
  traced
  COMMAND furrow::furrow record -o steps.furrow -- sh -c "./steps && ./amd_steps"
  COMMAND furrow::furrow report steps.furrow -o steps.html
  DEPENDS steps amd_steps slow_ranges
  VERBATIM)
