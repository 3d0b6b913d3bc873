cmake_minimum_required(VERSION 3.25)
project(
  furrow
  VERSION 0.1.0
  DESCRIPTION "A tracer for programs that run on CPUs and GPUs"
  LANGUAGES C CXX ASM)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
else()
  # These are the parent's, and Furrow's files have fixed names. They change only in this folder.
  set(BUILD_TESTING OFF)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(CMAKE_${config}_POSTFIX "")
  if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2)
  endif()
endif()
option(FURROW_BENCH "Build the benchmark and its peers" OFF)
option(FURROW_QUICK "Optimise little, to build sooner" OFF)
option(FURROW_WERROR "Treat warnings as errors" OFF)
set(FURROW_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# Each folder compiles as one unit, which is several times quicker to build and to lint.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(cmake/Layout.cmake)
include(cmake/Targets.cmake)
include(cmake/Tables.cmake)

add_subdirectory(include)
add_subdirectory(src)
add_subdirectory(bindings)
include(cmake/Packages.cmake)
include(cmake/Documents.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Archives.cmake)
else()
  include(cmake/Subproject.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FURROW_BENCH)
  add_subdirectory(bench)
endif()
