furrow_inside_part(
  openmp
  SOURCES attach.cpp callback.cpp devices.cpp libomp.cpp mutexes.cpp regions.cpp tasks.cpp tool.cpp
  USES furrow_probe)
furrow_keep_scalar(openmp)
# See start_static_loop, which needs a jump at every level of optimisation.
set_source_files_properties(libomp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
                                                  "-O2;-fno-sanitize=all")
