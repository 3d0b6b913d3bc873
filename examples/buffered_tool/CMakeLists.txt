# cmake -S examples/buffered_tool -B build/buffered_tool -DCMAKE_PREFIX_PATH=$(furrow config --rocm-path)
cmake_minimum_required(VERSION 3.16)
project(buffered_tool CXX)

find_package(rocprofiler-sdk REQUIRED)

add_library(buffered_tool MODULE buffered_tool.cpp)
target_compile_features(buffered_tool PRIVATE cxx_std_17)
target_link_libraries(buffered_tool PRIVATE rocprofiler-sdk::rocprofiler-sdk)
