furrow_part(sqlite USES furrow_base PkgConfig::SQLITE)
