# Apart from the rest, so that the public reader does not link libiberty.
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
furrow_part(demangle USES ${IBERTY_LIBRARY})
target_include_directories(furrow_demangle SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
