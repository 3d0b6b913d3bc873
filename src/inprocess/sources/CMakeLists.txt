# Each folder is a source. One that has a library of its own keeps the rest in `preloaded`.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */preloaded/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Those whose folder has only a table of functions.
furrow_source(plain_sources SOURCES ${PROJECT_BINARY_DIR}/private/generated/plain_sources.cpp
              USES furrow_recorder)
