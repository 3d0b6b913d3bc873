furrow_part(launch USES furrow_sampler furrow_program_file)
target_compile_definitions(
  furrow_launch
  PRIVATE FURROW_ROCM_DIR="${FURROW_ROCM_DIR}"
          FURROW_ROCTX_DIR="${FURROW_ROCTX_DIR}"
          FURROW_PRELOAD_LIBRARY="${FURROW_PRIVATE_DIR}/$<TARGET_FILE_NAME:furrow_preload_library>")
