furrow_inside_part(amd_trampoline USES furrow_model)
furrow_inside_library(furrow_amd_trampoline_library FILE furrow-amd DIR ${FURROW_PRIVATE_DIR}
                      EXPORTS exports.map PARTS furrow_amd_trampoline)
install(TARGETS furrow_amd_trampoline_library DESTINATION ${FURROW_PRIVATE_DIR})
