find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
furrow_part(export FOLDERS perfetto pprof USES furrow_output PkgConfig::ZLIB)
target_include_directories(furrow_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
