furrow_inside_part(
  preload
  SOURCES amd_register.cpp child_environment.cpp cupti_claim.cpp dladdr.cpp dlmopen.cpp dlmopen_entry.S exec.cpp
          join_job.cpp launcher.cpp load_hook.cpp obstacle.cpp other_roctx.cpp python_path.cpp
  USES furrow_probe)
target_compile_definitions(
  furrow_preload PRIVATE FURROW_PRELOAD_FILE="$<TARGET_FILE_NAME:furrow_preload_library>")

# What `furrow record` puts into every process. What a forked child runs comes last, next to the
# constants, so that it takes few page faults.
furrow_inside_library(
  furrow_preload_library FILE furrow-preload DIR ${FURROW_PRIVATE_DIR} EXPORTS exports.map
  PARTS furrow_libgomp furrow_mpi furrow_opencl furrow_openmp furrow_preload furrow_loaded_object
        furrow_itt furrow_nvtx furrow_native furrow_annotation furrow_roctx furrow_probe furrow_ring)
install(TARGETS furrow_preload_library DESTINATION ${FURROW_PRIVATE_DIR})
