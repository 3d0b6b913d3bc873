pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
furrow_part(
  collector
  SOURCES calibration.cpp collector.cpp function_name.cpp ring_decoder.cpp session_folder.cpp
          symbol_table.cpp symbolizer.cpp thread_record.cpp traced_process.cpp
  USES furrow_trace PkgConfig::ELFUTILS)
