# Each folder may use only those above it.
add_subdirectory(model)
add_subdirectory(ring)

# Inside the traced process.
add_subdirectory(probe)
add_subdirectory(sdk)
add_subdirectory(sources/roctx)
add_subdirectory(sources/openmp)
add_subdirectory(sources/annotation)
add_subdirectory(sources/nvtx)
add_subdirectory(sources/itt)
add_subdirectory(sources/native)
add_subdirectory(preload)

# Outside it.
find_package(PkgConfig REQUIRED)
add_subdirectory(base)
add_subdirectory(trace)
add_subdirectory(collector)
add_subdirectory(launch)
add_subdirectory(analysis)
add_subdirectory(export)
add_subdirectory(export/otf2)
add_subdirectory(report/page)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(rocprofv3)
