find_package(fmt 9 REQUIRED)
furrow_part(base SOURCES file.cpp text.cpp units.cpp USES fmt::fmt)
