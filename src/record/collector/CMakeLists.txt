pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
furrow_part(collector USES furrow_trace PkgConfig::ELFUTILS)
