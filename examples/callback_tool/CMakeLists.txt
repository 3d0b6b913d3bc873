# cmake -S examples/callback_tool -B build/callback_tool -DCMAKE_PREFIX_PATH=$(furrow config --rocm-path)
cmake_minimum_required(VERSION 3.16)
project(callback_tool C)

find_package(rocprofiler-sdk REQUIRED)

add_library(callback_tool MODULE callback_tool.c)
target_link_libraries(callback_tool PRIVATE rocprofiler-sdk::rocprofiler-sdk)
