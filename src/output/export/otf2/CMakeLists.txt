pkg_check_modules(OTF2 IMPORTED_TARGET otf2>=3)
if(OTF2_FOUND)
  furrow_part(otf2 SOURCES archive.cpp communicators.cpp definitions.cpp locations.cpp otf2.cpp regions.cpp timelines.cpp
              USES furrow_export PkgConfig::OTF2)
else()
  furrow_part(otf2 SOURCES without_library.cpp USES furrow_export)
endif()
