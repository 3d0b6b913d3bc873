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

# A part's sources are those of its folder and of the FOLDERS in it, unless SOURCES lists them.
macro(furrow_parse_part)
  cmake_parse_arguments(arg "" "" "FOLDERS;SOURCES;USES" ${ARGN})
  if(NOT arg_SOURCES)
    list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp *.S ${arg_FOLDERS})
  endif()
endmacro()

# A folder of the half that runs outside the traced process.
#   furrow_part(NAME [FOLDERS folders...] [SOURCES files...] USES targets...)
function(furrow_part name)
  furrow_parse_part(${ARGN})
  add_library(furrow_${name} STATIC ${arg_SOURCES})
  target_link_libraries(furrow_${name} PUBLIC furrow_options ${arg_USES})
  if(FURROW_QUICK)
    target_compile_options(furrow_${name} PUBLIC -O0)
  endif()
endfunction()

# A program is its folder's main.cpp, and a library of the rest that tests can link too. No code in
# it is hot, and the libraries for command lines, JSON and YAML are slow to optimise.
#   furrow_program(TARGET PART name [FOLDERS folders...] USES targets...)
function(furrow_program target)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "PART" "")
  furrow_parse_part(${program_UNPARSED_ARGUMENTS})
  list(FILTER arg_SOURCES EXCLUDE REGEX "/main\\.cpp$")
  add_library(furrow_${program_PART} STATIC ${arg_SOURCES})
  target_link_libraries(furrow_${program_PART} PUBLIC furrow_options ${arg_USES})
  add_executable(${target} main.cpp)
  target_link_libraries(${target} PRIVATE furrow_${program_PART})
  foreach(each ${target} furrow_${program_PART})
    target_compile_options(${each} PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
  endforeach()
endfunction()

# Code inside the traced process needs no C++ runtime.
add_library(furrow_inside INTERFACE)
target_link_libraries(furrow_inside INTERFACE furrow_options)
target_compile_options(
  furrow_inside INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-threadsafe-statics>")

# A folder of the half that runs inside it. Its objects go into each library that names it.
function(furrow_inside_part name)
  furrow_parse_part(${ARGN})
  add_library(furrow_${name} OBJECT ${arg_SOURCES})
  set_target_properties(furrow_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(furrow_${name} PRIVATE furrow_inside PUBLIC ${arg_USES})
  if(FURROW_QUICK)
    target_compile_options(furrow_${name} PRIVATE -O1)
  endif()
endfunction()

# A part in inprocess/sources that goes into the preloaded library.
function(furrow_source name)
  furrow_inside_part(${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY FURROW_SOURCES furrow_${name})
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
  if(NOT FURROW_SANITIZE) # Clang leaves a sanitizer's functions to the program
    # A source whose `attach` is missing must fail here, and not in each traced program.
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  # Every traced program pays for loading it. The sorting is for FURROW_SPARSE in inprocess/support/system.h,
  # and code that shares a segment with constants takes two mappings less.
  target_link_options(${target} PRIVATE LINKER:--sort-section=name LINKER:-z,noseparate-code)
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${arg_FILE} LINK_DEPENDS ${arg_EXPORTS}
                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_DIR})
endfunction()
