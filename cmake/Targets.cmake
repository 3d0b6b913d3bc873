set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(furrow_options INTERFACE)
target_include_directories(furrow_options INTERFACE ${PROJECT_SOURCE_DIR}/src
                                                    ${PROJECT_BINARY_DIR}/include ${PROJECT_BINARY_DIR}/private)
target_compile_options(
  furrow_options
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Wsign-conversion;-Wshadow>"
            "$<$<CXX_COMPILER_ID:GNU>:-Wno-shadow;-Wshadow=local;-Wno-restrict>" # GCC 12 sees overlaps in std::string
            $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations> # it sees one in libstdc++ 12's stable_sort
            $<$<BOOL:${FURROW_WERROR}>:-Werror>)
target_link_options(furrow_options INTERFACE LINKER:--as-needed)
if(FURROW_SANITIZE)
  target_compile_options(furrow_options INTERFACE -fsanitize=${FURROW_SANITIZE}
                                                  -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(furrow_options INTERFACE -fsanitize=${FURROW_SANITIZE})
endif()

# A folder of the half that runs outside the traced process.
#   furrow_part(NAME SOURCES files... USES targets...)
function(furrow_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(furrow_${name} STATIC ${arg_SOURCES})
  target_link_libraries(furrow_${name} PUBLIC furrow_options ${arg_USES})
endfunction()

# Code inside the traced process needs no C++ runtime.
add_library(furrow_inside INTERFACE)
target_link_libraries(furrow_inside INTERFACE furrow_options)
target_compile_options(
  furrow_inside INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-threadsafe-statics>")

# A folder of the half that runs inside it. Its objects go into each library that names it.
function(furrow_inside_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(furrow_${name} OBJECT ${arg_SOURCES})
  set_target_properties(furrow_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(furrow_${name} PRIVATE furrow_inside PUBLIC ${arg_USES})
endfunction()

# For a source that passes records from call to call, and has tables of functions. A wide load of
# fields that were just stored one by one has to wait for them. A switch that became a table of
# pointers would be relocated in every traced process.
function(furrow_keep_scalar name)
  target_compile_options(furrow_${name} PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize
                                                $<$<CXX_COMPILER_ID:GNU>:-fno-tree-switch-conversion>)
endfunction()

# A shared library that is loaded into traced programs.
#   furrow_inside_library(TARGET FILE name DIR folder EXPORTS map PARTS targets...)
function(furrow_inside_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;DIR;EXPORTS" "PARTS")
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE furrow_options ${arg_PARTS} ${CMAKE_DL_LIBS} pthread)
  cmake_path(ABSOLUTE_PATH arg_EXPORTS)
  # nodelete: threads hold pointers into it. now: no lazy binding inside a signal handler.
  target_link_options(${target} PRIVATE LINKER:--version-script=${arg_EXPORTS} LINKER:-z,nodelete
                      LINKER:-z,now -static-libgcc)
  # Every traced program pays for loading it. The sorting is for FURROW_SPARSE in probe/system.h,
  # and code that shares a segment with constants takes two mappings less.
  target_link_options(${target} PRIVATE LINKER:--sort-section=name LINKER:-z,noseparate-code)
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${arg_FILE} LINK_DEPENDS ${arg_EXPORTS}
                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_DIR})
endfunction()
