find_path(CEREAL_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
furrow_part(
  collector
  SOURCES allowance.cpp calibration.cpp causes.cpp children.cpp collector.cpp described.cpp
          devices.cpp devices_reports.cpp function_name.cpp journal.cpp ring_decoder.cpp
          ring_decoder_devices.cpp session_folder.cpp snapshot.cpp spare_rings.cpp stalls.cpp
          symbol_table.cpp symbolizer.cpp thread_record.cpp traced_process.cpp tracks.cpp
  USES furrow_trace PkgConfig::ELFUTILS)
target_include_directories(furrow_collector SYSTEM PRIVATE ${CEREAL_INCLUDE_DIR})
