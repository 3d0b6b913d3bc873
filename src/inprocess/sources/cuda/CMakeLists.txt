furrow_inside_part(cuda USES furrow_model)
furrow_inside_library(furrow_cuda_library FILE furrow-cuda DIR ${FURROW_PRIVATE_DIR}
                      EXPORTS exports.map PARTS furrow_cuda furrow_cupti)
install(TARGETS furrow_cuda_library DESTINATION ${FURROW_PRIVATE_DIR})
