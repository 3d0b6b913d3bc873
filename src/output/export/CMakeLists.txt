find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
furrow_part(export FOLDERS perfetto USES furrow_output)
target_include_directories(furrow_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
