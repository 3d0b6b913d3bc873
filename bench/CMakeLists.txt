# One program calls roctxRangePushA and roctxRangePop. Each peer is a library that defines the two,
# and is preloaded as Furrow's own is.
find_package(Threads REQUIRED)

add_executable(range_loop range_loop.cpp)
target_link_libraries(range_loop PRIVATE furrow_options furrow_sdk_roctx Threads::Threads)

add_executable(fork_loop fork_loop.cpp)
target_link_libraries(fork_loop PRIVATE furrow_options furrow_sdk_roctx)

add_library(sdk_tool MODULE sdk_tool.cpp)
set_target_properties(sdk_tool PROPERTIES PREFIX "")
target_link_libraries(sdk_tool PRIVATE furrow_options furrow_sdk_library)

function(furrow_dialect name definition)
  add_executable(${name}_loop dialect_loop.cpp)
  target_compile_definitions(${name}_loop PRIVATE ${definition})
  target_link_libraries(${name}_loop PRIVATE furrow_options Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
endfunction()

furrow_dialect(native FURROW_USE_NATIVE)

set(vendors ${PROJECT_SOURCE_DIR}/.tools/vendors)
find_path(NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS ${vendors}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
if(NVTX_INCLUDE)
  add_library(nvtx INTERFACE IMPORTED)
  target_include_directories(nvtx INTERFACE ${NVTX_INCLUDE})
  furrow_dialect(nvtx BENCH_NVTX_TEXT nvtx)
  furrow_dialect(coloured_nvtx FURROW_USE_NVTX nvtx)
endif()

find_path(ITT_INCLUDE ittnotify.h HINTS ${vendors}/include)
find_library(ITT_LIBRARY ittnotify HINTS ${vendors}/lib)
if(ITT_INCLUDE AND ITT_LIBRARY)
  add_library(itt STATIC IMPORTED)
  set_target_properties(itt PROPERTIES IMPORTED_LOCATION ${ITT_LIBRARY})
  target_include_directories(itt INTERFACE ${ITT_INCLUDE})
  furrow_dialect(itt BENCH_ITT_HANDLES itt)
endif()

function(furrow_peer name)
  add_library(peer_${name} MODULE peers/${name}.cpp)
  set_target_properties(peer_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_link_libraries(peer_${name} PRIVATE furrow_options furrow_rocm_headers ${ARGN})
  target_compile_options(peer_${name} PRIVATE -ftls-model=initial-exec)
endfunction()

furrow_peer(empty)
furrow_peer(floor)

# A peer that is not installed is reported as skipped when the benchmark runs.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LTTNG IMPORTED_TARGET lttng-ust)
if(LTTNG_FOUND)
  furrow_peer(lttng PkgConfig::LTTNG ${CMAKE_DL_LIBS})
  target_include_directories(peer_lttng SYSTEM PRIVATE peers)
endif()

find_library(OTF2_LIBRARY NAMES open-trace-format2 otf2)
if(OTF2_LIBRARY)
  furrow_peer(otf2 ${OTF2_LIBRARY})
endif()

find_package(Tracy CONFIG QUIET)
if(Tracy_FOUND)
  furrow_peer(tracy Tracy::TracyClient)
  furrow_dialect(tracy BENCH_TRACY Tracy::TracyClient)
  add_executable(tracy_capture tracy_capture.cpp)
  target_link_libraries(tracy_capture PRIVATE furrow_base)
  target_include_directories(
    tracy_capture SYSTEM PRIVATE $<TARGET_PROPERTY:Tracy::TracyClient,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

add_executable(job_trace job_trace.cpp)
target_link_libraries(job_trace PRIVATE furrow_trace)

add_executable(kineto_file kineto_file.cpp)
target_link_libraries(kineto_file PRIVATE furrow_base)

add_executable(openmp_loop openmp_loop.cpp)
target_compile_options(openmp_loop PRIVATE -fopenmp)
target_link_libraries(openmp_loop PRIVATE furrow_options -fopenmp)

# AMD's runtimes and CUDA, on the tests' simulated drivers.
if(NOT BUILD_TESTING)
  add_subdirectory(../tests/simulated/cuda ${PROJECT_BINARY_DIR}/tests/simulated/cuda)
  add_subdirectory(../tests/simulated/amd ${PROJECT_BINARY_DIR}/tests/simulated/amd)
endif()
find_library(HSA_LIBRARY hsa-runtime64)
find_library(HIP_LIBRARY amdhip64)
if(TARGET simulated_hsakmt AND HSA_LIBRARY AND HIP_LIBRARY)
  add_executable(hsa_loop gpu_call_loop.cpp)
  target_link_libraries(hsa_loop PRIVATE furrow_options Threads::Threads ${HSA_LIBRARY})

  add_executable(hip_loop gpu_call_loop.cpp)
  target_compile_definitions(hip_loop PRIVATE BENCH_HIP __HIP_PLATFORM_AMD__)
  target_link_libraries(hip_loop PRIVATE furrow_options Threads::Threads ${HIP_LIBRARY})

  add_executable(dispatch_loop dispatch_loop.cpp)
  target_include_directories(dispatch_loop PRIVATE ../tests/simulated/amd/programs)
  target_link_libraries(dispatch_loop PRIVATE furrow_options ${HSA_LIBRARY})
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(opencl_loop opencl_loop.cpp)
  target_link_libraries(opencl_loop PRIVATE furrow_options OpenCL::OpenCL)
endif()

# On Open MPI, which Debian's LAMMPS uses too.
pkg_check_modules(OPEN_MPI IMPORTED_TARGET ompi-c)
if(OPEN_MPI_FOUND)
  add_executable(mpi_loop mpi_loop.cpp)
  target_compile_definitions(mpi_loop PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(mpi_loop PRIVATE furrow_options PkgConfig::OPEN_MPI)
endif()
