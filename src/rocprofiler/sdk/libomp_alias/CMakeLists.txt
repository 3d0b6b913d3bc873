# See inprocess/support/libomp_alias.h. It has a folder to itself, which is on no search path.
set(dir ${FURROW_PRIVATE_DIR}/alias)
add_library(furrow_empty OBJECT empty.c)
set_target_properties(furrow_empty PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Only to link against, so that building needs no libomp.
add_library(furrow_libomp_stub SHARED $<TARGET_OBJECTS:furrow_empty>)
target_link_options(furrow_libomp_stub PRIVATE -nostdlib LINKER:-soname,libomp.so.5)

add_library(furrow_libomp_alias SHARED $<TARGET_OBJECTS:furrow_empty>)
target_link_options(furrow_libomp_alias PRIVATE -nostdlib LINKER:-soname,libomp.so
                    LINKER:--no-as-needed $<TARGET_FILE:furrow_libomp_stub>)
add_dependencies(furrow_libomp_alias furrow_libomp_stub)

set_target_properties(furrow_libomp_stub furrow_libomp_alias PROPERTIES NO_SONAME ON)
set_target_properties(furrow_libomp_alias PROPERTIES OUTPUT_NAME furrow-libomp-alias
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${dir})
install(TARGETS furrow_libomp_alias DESTINATION ${dir})
