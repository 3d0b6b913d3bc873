pkg_check_modules(OTF2 IMPORTED_TARGET otf2>=3)
if(OTF2_FOUND)
  furrow_part(import_otf2 SOURCES archive.cpp clocks.cpp decoder.cpp definitions.cpp device_work.cpp events.cpp
                                  framing.cpp messages.cpp messages_collectives.cpp metrics.cpp otf2.cpp
                                  own_regions.cpp pairing.cpp regions.cpp samples.cpp teams.cpp tracks.cpp tracks_own.cpp
              USES furrow_import PkgConfig::OTF2)
else()
  furrow_part(import_otf2 SOURCES otf2.cpp without_library.cpp USES furrow_import)
endif()
