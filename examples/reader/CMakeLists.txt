# cmake -S examples/reader -B build/reader -DCMAKE_PREFIX_PATH=$(furrow config --prefix)
cmake_minimum_required(VERSION 3.16)
project(slow_ranges C)

find_package(furrow REQUIRED)

add_executable(slow_ranges slow_ranges.c)
target_link_libraries(slow_ranges PRIVATE furrow::reader)
