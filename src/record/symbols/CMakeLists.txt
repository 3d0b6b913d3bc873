pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET liblzma)
furrow_part(symbols USES furrow_trace furrow_demangle PkgConfig::ELFUTILS PkgConfig::LZMA)
