find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
furrow_part(
  base
  SOURCES file.cpp nearest.cpp parallel.cpp permissions.cpp process_status.cpp secrets.cpp
          text.cpp units.cpp
  USES Threads::Threads fmt::fmt)
