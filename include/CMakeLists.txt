# Lays the headers of these folders out in the build tree as they are installed.
function(furrow_headers dir)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.h
         ${folder}/*.h.in ${folder}/*.hpp)
    foreach(source IN LISTS sources)
      string(REGEX REPLACE "\\.in$" "" header ${source})
      configure_file(${source} ${PROJECT_BINARY_DIR}/${dir}/${header} @ONLY)
      cmake_path(GET header PARENT_PATH place)
      install(FILES ${PROJECT_BINARY_DIR}/${dir}/${header} DESTINATION ${dir}/${place})
    endforeach()
  endforeach()
endfunction()

furrow_headers(include furrow)
furrow_headers(${FURROW_ROCM_DIR}/include rocprofiler-sdk rocprofiler-sdk-roctx roctracer)

add_library(furrow_rocm_headers INTERFACE)
target_include_directories(furrow_rocm_headers INTERFACE ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/include)
