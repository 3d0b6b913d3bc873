find_package(CLI11 2 REQUIRED)
add_executable(furrow config.cpp diagnose.cpp diff.cpp doctor.cpp export.cpp main.cpp messages.cpp reading.cpp
                      record.cpp report.cpp selection.cpp summary.cpp values.cpp view.cpp)
target_sources(furrow PRIVATE completion.cpp manual.cpp usage.cpp)
target_sources(furrow PRIVATE elsewhere.cpp pause.cpp recover.cpp status.cpp)
target_link_libraries(furrow PRIVATE furrow_export furrow_launch furrow_report CLI11::CLI11 ${CMAKE_DL_LIBS})
target_link_libraries(furrow PRIVATE furrow_otf2 furrow_parquet)
target_sources(furrow PRIVATE query.cpp)
target_link_libraries(furrow PRIVATE furrow_query furrow_rocpd)
# What `doctor` knows of each runtime. Loading the SDK's library for its agents could start tools.
target_sources(furrow PRIVATE checks/amd.cpp checks/libraries.cpp ../sdk/agents/topology.cpp)
target_sources(furrow PRIVATE checks/cuda.cpp ../sources/cuda/cupti.cpp)
target_link_libraries(furrow PRIVATE furrow_rocm_headers)
target_sources(furrow PRIVATE checks/mpi.cpp checks/opencl.cpp)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(furrow PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
set_target_properties(furrow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(furrow furrow_preload_library furrow_sdk_roctx furrow_roctx64 furrow_sdk_library
                 furrow_entrance_library furrow_cuda_library)
install(TARGETS furrow DESTINATION bin)
