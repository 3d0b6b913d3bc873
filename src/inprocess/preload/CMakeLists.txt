furrow_inside_part(preload USES furrow_recorder)
target_compile_definitions(
  furrow_preload PRIVATE FURROW_PRELOAD_FILE="$<TARGET_FILE_NAME:furrow_preload_library>")

# What `furrow record` puts into every process. What a forked child runs comes last, next to the
# constants, so that it takes few page faults.
get_property(sources GLOBAL PROPERTY FURROW_SOURCES)
furrow_inside_library(
  furrow_preload_library FILE furrow-preload DIR ${FURROW_PRIVATE_DIR} EXPORTS exports.map
  PARTS ${sources} furrow_program_file furrow_preload furrow_support furrow_recorder furrow_ring)
install(TARGETS furrow_preload_library DESTINATION ${FURROW_PRIVATE_DIR})

# After vfork these frames lie on the parent's stack and never return, so AddressSanitizer's marks
# around them would stay there and pass for overflows.
if(FURROW_SANITIZE MATCHES address)
  set_source_files_properties(exec.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                  COMPILE_OPTIONS -fno-sanitize=address)
endif()
