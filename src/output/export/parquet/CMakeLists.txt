set(folder ${FURROW_PRIVATE_DIR}/parquet)
furrow_part(parquet SOURCES encoder_process.cpp parquet.cpp USES furrow_export)
target_compile_definitions(furrow_parquet PRIVATE FURROW_PARQUET_PROGRAM="${folder}/furrow-parquet")

set(FURROW_ARROW_DIR ${PROJECT_SOURCE_DIR}/.tools/arrow CACHE PATH "A conda environment with libparquet")
file(GLOB found CONFIGURE_DEPENDS ${FURROW_ARROW_DIR}/lib/libparquet.so) # noticed if it comes later
if(NOT found)
  message(STATUS "No Apache Arrow in FURROW_ARROW_DIR: `furrow export --to parquet` is left out")
  return()
endif()

# Arrow's libraries are copied next to the program, so that nothing needs the environment later.
set(bundle ${PROJECT_BINARY_DIR}/${folder})
add_custom_command(
  OUTPUT bundle.stamp
  COMMAND ${CMAKE_COMMAND} -DFROM=${FURROW_ARROW_DIR} -DTO=${bundle} -DSTRIP=${CMAKE_STRIP} -P
          ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  COMMAND ${CMAKE_COMMAND} -E touch bundle.stamp
  DEPENDS bundle.cmake ${FURROW_ARROW_DIR}/conda-meta/history
  COMMENT "Copying Apache Arrow's libraries"
  VERBATIM)

add_executable(furrow_parquet_encoder encoder.cpp bundle.stamp)
target_include_directories(furrow_parquet_encoder SYSTEM PRIVATE ${FURROW_ARROW_DIR}/include)
target_link_libraries(furrow_parquet_encoder PRIVATE furrow_options ${FURROW_ARROW_DIR}/lib/libparquet.so
                                                     ${FURROW_ARROW_DIR}/lib/libarrow.so)
# The older kind of rpath comes before LD_LIBRARY_PATH, which may hold another Arrow or libstdc++.
target_link_options(furrow_parquet_encoder PRIVATE LINKER:--disable-new-dtags,--allow-shlib-undefined)
set_target_properties(
  furrow_parquet_encoder PROPERTIES OUTPUT_NAME furrow-parquet RUNTIME_OUTPUT_DIRECTORY ${bundle}
                                    INSTALL_RPATH $ORIGIN/arrow BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(furrow_parquet furrow_parquet_encoder)
install(TARGETS furrow_parquet_encoder DESTINATION ${folder})
install(DIRECTORY ${bundle}/arrow ${bundle}/licenses DESTINATION ${folder})
