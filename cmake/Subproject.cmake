# Under FetchContent or add_subdirectory. The build tree is shaped like an install, so the parent
# gets its targets and variables from the very files that find_package reads.
foreach(name furrow rocprofiler-sdk rocprofiler-sdk-roctx)
  include(${furrow_config_of_${name}})
endforeach()

get_directory_property(imported IMPORTED_TARGETS)
set_target_properties(${imported} PROPERTIES IMPORTED_GLOBAL ON)

# Ninja and make know nothing of how an imported file is made.
add_dependencies(furrow furrow_amd_trampoline_library furrow_libomp_alias)
foreach(pair furrow::furrow=furrow furrow::reader=furrow_reader furrow::roctx=furrow_sdk_roctx
             rocprofiler-sdk::rocprofiler-sdk-shared-library=furrow_sdk_library
             rocprofiler-sdk-roctx::rocprofiler-sdk-roctx=furrow_sdk_roctx
             rocprofiler-sdk-roctx::rocprofiler-sdk-roctx-shared-library=furrow_sdk_roctx)
  string(REPLACE "=" ";" pair ${pair})
  list(POP_FRONT pair public own)
  if(public IN_LIST imported) # and not from a real ROCm that the parent found first
    add_dependencies(${public} ${own})
  endif()
endforeach()

foreach(variable furrow_PREFIX furrow_ROCM_PATH furrow_FORTRAN_MODULE)
  set(${variable} "${${variable}}" CACHE INTERNAL "")
endforeach()
