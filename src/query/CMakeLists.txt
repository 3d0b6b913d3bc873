furrow_part(
  query
  SOURCES answer.cpp chooser.cpp columns.cpp conditions.cpp database.cpp lookup.cpp percentile.cpp scan.cpp
          summary_table.cpp tables.cpp
  USES furrow_export PkgConfig::SQLITE)
