pkg_check_modules(HTTP_LIBRARIES REQUIRED IMPORTED_TARGET libevent_core>=2.1 libevent_extra>=2.1)
furrow_part(
  report
  SOURCES box_writer.cpp browser.cpp contents.cpp flame.cpp html.cpp layer.cpp names.cpp server.cpp
          site.cpp timeline.cpp traffic.cpp zoom.cpp
  USES furrow_export furrow_page PkgConfig::HTTP_LIBRARIES)
