# Lays headers out in the build tree as they are installed.
function(furrow_headers dir)
  foreach(source IN LISTS ARGN)
    string(REGEX REPLACE "\\.in$" "" header ${source})
    configure_file(${source} ${PROJECT_BINARY_DIR}/${dir}/${header} @ONLY)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${PROJECT_BINARY_DIR}/${dir}/${header} DESTINATION ${dir}/${folder})
  endforeach()
endfunction()

furrow_headers(include furrow/version.h.in)
furrow_headers(
  ${FURROW_ROCM_DIR}/include
  rocprofiler-sdk-roctx/defines.h
  rocprofiler-sdk-roctx/roctx.h
  rocprofiler-sdk-roctx/types.h
  rocprofiler-sdk-roctx/version.h.in
  roctracer/roctx.h)

add_library(furrow_rocm_headers INTERFACE)
target_include_directories(furrow_rocm_headers INTERFACE ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/include)
