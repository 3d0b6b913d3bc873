furrow_part(unwind USES furrow_base PkgConfig::ELFUTILS)
