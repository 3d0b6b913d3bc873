pkg_check_modules(HTTP_LIBRARIES REQUIRED IMPORTED_TARGET libevent_core>=2.1 libevent_extra>=2.1)
furrow_part(report USES furrow_render furrow_page PkgConfig::HTTP_LIBRARIES)
