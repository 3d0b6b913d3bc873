# `cpack` in the build tree makes a tarball, and a .deb where Debian's tools are.

# These look in the tarball's libraries first. An RPATH, unlike a RUNPATH, serves those too.
function(furrow_use_bundled_libraries target dir)
  file(RELATIVE_PATH way /${dir} /${FURROW_BUNDLED_DIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${way}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
endfunction()
furrow_use_bundled_libraries(furrow bin)
furrow_use_bundled_libraries(furrow_rocprofv3 libexec)
furrow_use_bundled_libraries(furrow_reader lib)

set(CPACK_GENERATOR TGZ)
find_program(CPACK_FURROW_SHLIBDEPS dpkg-shlibdeps)
if(CPACK_FURROW_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_FILE_NAME furrow-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Furrow authors" CACHE STRING "The .deb's maintainer, as NAME <ADDRESS>")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish-archive.cmake)
set(CPACK_FURROW_BUNDLED_DIR ${FURROW_BUNDLED_DIR})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tracer for programs that run on CPUs and GPUs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Furrow records annotations, OpenMP and device work from unchanged programs on
one timeline, and says where the time went. Its libraries with AMD's names are
in a folder of their own, so it can be installed beside ROCm.")
# Only the reader is public. CPack's own list would offer the libraries with AMD's names too.
set(control ${PROJECT_BINARY_DIR}/private/debian)
file(CONFIGURE OUTPUT ${control}/shlibs CONTENT "libfurrow-reader 0 furrow (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT ${control}/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
