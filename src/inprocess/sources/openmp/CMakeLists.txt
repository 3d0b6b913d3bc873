furrow_source(openmp USES furrow_recorder)
furrow_keep_scalar(openmp)
# See start_static_loop, which needs a jump at every level of optimisation.
set_source_files_properties(libomp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
                                                  "-O2;-fno-sanitize=all")
