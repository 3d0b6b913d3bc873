# Where things go under the prefix. The build tree has the same shape, so it works uninstalled.
set(FURROW_PRIVATE_DIR lib/furrow)
set(FURROW_ROCM_DIR ${FURROW_PRIVATE_DIR}/rocm)
set(FURROW_BUNDLED_DIR ${FURROW_PRIVATE_DIR}/bundled) # the system's libraries, in the tarball
set(FURROW_ROCTX_DIR ${FURROW_ROCM_DIR}/roctx-only)

# The release of ROCprofiler-SDK that the headers and libraries with AMD's names match.
set(FURROW_SDK_VERSION_MAJOR 0)
set(FURROW_SDK_VERSION_MINOR 6)
set(FURROW_SDK_VERSION_PATCH 0)
set(FURROW_SDK_VERSION
    ${FURROW_SDK_VERSION_MAJOR}.${FURROW_SDK_VERSION_MINOR}.${FURROW_SDK_VERSION_PATCH})
