furrow_inside_part(entrance SOURCES entrance.cpp USES furrow_model furrow_rocm_headers)
furrow_inside_library(furrow_entrance_library FILE furrow-amd DIR ${FURROW_PRIVATE_DIR}
                      EXPORTS exports.map PARTS furrow_entrance)
install(TARGETS furrow_entrance_library DESTINATION ${FURROW_PRIVATE_DIR})
