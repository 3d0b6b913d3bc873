furrow_inside_part(
  preload
  SOURCES amd_register.cpp cupti_claim.cpp dlmopen.cpp dlmopen_entry.S join_job.cpp launcher.cpp
          load_hook.cpp other_roctx.cpp python_path.cpp
  USES furrow_probe)

# What `furrow record` puts into every process.
furrow_inside_library(
  furrow_preload_library FILE furrow-preload DIR ${FURROW_PRIVATE_DIR} EXPORTS exports.map
  PARTS furrow_preload furrow_roctx furrow_openmp furrow_nvtx furrow_itt furrow_native furrow_mpi
        furrow_opencl furrow_libgomp furrow_annotation furrow_probe furrow_loaded_object furrow_ring)
install(TARGETS furrow_preload_library DESTINATION ${FURROW_PRIVATE_DIR})
