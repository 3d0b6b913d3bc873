furrow_part(symbols USES furrow_trace PkgConfig::ELFUTILS)
