add_library(furrow_c_reader OBJECT catalogue.cpp filter.cpp reader.cpp samples.cpp)
target_link_libraries(furrow_c_reader PUBLIC furrow_trace)
set_target_properties(furrow_base furrow_trace furrow_c_reader PROPERTIES POSITION_INDEPENDENT_CODE ON)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(furrow_reader SHARED)
target_link_libraries(furrow_reader PRIVATE furrow_c_reader)
target_link_options(furrow_reader PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections)
set_target_properties(
  furrow_reader PROPERTIES OUTPUT_NAME furrow-reader VERSION ${PROJECT_VERSION} SOVERSION 0
                           LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS furrow_reader DESTINATION lib)
