# cmake -S examples/heat -B build/heat -DCMAKE_PREFIX_PATH=$(furrow config --prefix)
cmake_minimum_required(VERSION 3.16)
project(heat C)

find_package(furrow REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(heat heat.c)
target_compile_options(heat PRIVATE -O2 -g) # -g gives regions their file and line
target_link_libraries(heat PRIVATE furrow::roctx OpenMP::OpenMP_C)
