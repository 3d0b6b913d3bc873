# parameters.txt has, for CUPTI's names of functions, the members of their structs of parameters.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS parameters.txt)
file(READ parameters.txt parameters)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/cuda_parameters.inc
     CONTENT "R\"table(\n${parameters})table\"\n" @ONLY)

furrow_inside_part(cuda SOURCES activity.cpp calls.cpp cupti.cpp flusher.cpp functions.cpp injection.cpp
                           physical_memory.cpp
                   USES furrow_model)
furrow_inside_library(furrow_cuda_library FILE furrow-cuda DIR ${FURROW_PRIVATE_DIR}
                      EXPORTS exports.map PARTS furrow_cuda)
install(TARGETS furrow_cuda_library DESTINATION ${FURROW_PRIVATE_DIR})
