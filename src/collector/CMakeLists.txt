pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
furrow_part(
  collector
  SOURCES calibration.cpp causes.cpp collector.cpp described.cpp devices.cpp devices_reports.cpp
          function_name.cpp
          ring_decoder.cpp ring_decoder_devices.cpp session_folder.cpp
          symbol_table.cpp symbolizer.cpp thread_record.cpp traced_process.cpp tracks.cpp
  USES furrow_trace PkgConfig::ELFUTILS)
