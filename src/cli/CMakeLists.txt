find_package(CLI11 2 REQUIRED)
furrow_program(
  furrow PART cli FOLDERS checks
  USES furrow_export furrow_launch furrow_report furrow_otf2 furrow_parquet furrow_query furrow_rocpd
       furrow_import_job furrow_model CLI11::CLI11 ${CMAKE_DL_LIBS})
target_sources(furrow_cli PRIVATE $<TARGET_OBJECTS:furrow_cupti> $<TARGET_OBJECTS:furrow_topology>)
set_target_properties(furrow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(furrow furrow_preload_library furrow_sdk_roctx furrow_roctx64 furrow_sdk_library
                 furrow_amd_trampoline_library furrow_cuda_library)
install(TARGETS furrow DESTINATION bin)
