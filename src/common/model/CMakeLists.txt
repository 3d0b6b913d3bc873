add_library(furrow_model INTERFACE)
target_link_libraries(furrow_model INTERFACE furrow_options furrow_rocm_headers)

file(RELATIVE_PATH roctx_folder /${FURROW_PRIVATE_DIR} /${FURROW_ROCTX_DIR})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private/generated/roctx_folder.h
     CONTENT "#define FURROW_ROCTX_IN_PRIVATE_DIR \"${roctx_folder}\"\n")
