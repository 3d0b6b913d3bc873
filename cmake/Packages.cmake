# What find_package and pkg-config read. All paths in them are relative, so the prefix can move.
include(CMakePackageConfigHelpers)

function(furrow_package name version dir)
  set(folder ${dir}/cmake/${name})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/${name}-config.cmake.in
                 ${PROJECT_BINARY_DIR}/${folder}/${name}-config.cmake @ONLY)
  write_basic_package_version_file(${PROJECT_BINARY_DIR}/${folder}/${name}-config-version.cmake
                                   VERSION ${version} COMPATIBILITY AnyNewerVersion)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder} DESTINATION ${dir}/cmake)
  set(furrow_config_of_${name} ${PROJECT_BINARY_DIR}/${folder}/${name}-config.cmake PARENT_SCOPE)
endfunction()

furrow_package(furrow ${PROJECT_VERSION} lib)
furrow_package(rocprofiler-sdk ${FURROW_SDK_VERSION} ${FURROW_ROCM_DIR}/lib)
furrow_package(rocprofiler-sdk-roctx ${FURROW_SDK_VERSION} ${FURROW_ROCM_DIR}/lib)

# These are installed with the package's folder.
foreach(file rocprofiler-sdk-custom-compilation.cmake rocprofiler-sdk-swap-compiler.sh)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/${file}
                 ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/lib/cmake/rocprofiler-sdk/Modules/${file} COPYONLY)
endforeach()

foreach(name furrow furrow-reader)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/${name}.pc.in lib/pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endforeach()
