furrow_part(
  rocpd
  SOURCES catalog.cpp rocpd.cpp schema.cpp store.cpp terms.cpp views.cpp
  USES furrow_export PkgConfig::SQLITE)
