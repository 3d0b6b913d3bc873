# cmake -S examples/perfetto_tool -B build/perfetto_tool -DPERFETTO_SDK=path/to/perfetto/sdk \
#   -DCMAKE_PREFIX_PATH=$(furrow config --rocm-path)
cmake_minimum_required(VERSION 3.16)
project(perfetto_tool CXX)

set(PERFETTO_SDK "" CACHE PATH "The folder with perfetto.h and perfetto.cc")
if(NOT EXISTS "${PERFETTO_SDK}/perfetto.h")
  message(FATAL_ERROR "Set PERFETTO_SDK to the folder with perfetto.h and perfetto.cc: "
                      "sdk/ in a release of https://github.com/google/perfetto")
endif()
set(PERFETTO_OBJECT "" CACHE FILEPATH "perfetto.cc, if already compiled with -fPIC")
if(NOT PERFETTO_OBJECT)
  set(PERFETTO_OBJECT "${PERFETTO_SDK}/perfetto.cc")
endif()

find_package(rocprofiler-sdk REQUIRED)
find_package(Threads REQUIRED)

add_library(perfetto_tool SHARED perfetto_tool.cpp "${PERFETTO_OBJECT}")
target_compile_features(perfetto_tool PRIVATE cxx_std_17)
target_include_directories(perfetto_tool SYSTEM PRIVATE "${PERFETTO_SDK}")
target_link_libraries(perfetto_tool PRIVATE rocprofiler-sdk::rocprofiler-sdk Threads::Threads)
