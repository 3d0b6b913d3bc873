# A simulated driver, runtime and CUPTI, made from NVIDIA's own headers. See docs/cuda.md.
set(target_folder targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
find_path(FURROW_CUPTI_HEADERS cupti.h PATHS ${PROJECT_SOURCE_DIR}/.tools/cupti-13.2/${target_folder}
          NO_DEFAULT_PATH)
find_path(FURROW_NVTX_HEADERS nvtx3/nvToolsExt.h PATHS ${PROJECT_SOURCE_DIR}/.tools/vendors/${target_folder}
          NO_DEFAULT_PATH)
if(NOT FURROW_CUPTI_HEADERS OR NOT FURROW_NVTX_HEADERS)
  return()
endif()

add_library(simulated_cuda SHARED driver.cpp)
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(simulated_cudart SHARED runtime.cpp)
add_library(simulated_cupti SHARED cupti.cpp)
foreach(name cudart cupti)
  set_target_properties(simulated_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION 13)
  target_link_libraries(simulated_${name} PRIVATE simulated_cuda)
endforeach()

add_executable(cuda_program program.cpp)
target_link_libraries(cuda_program PRIVATE simulated_cudart simulated_cuda ${CMAKE_DL_LIBS} pthread)
set_target_properties(cuda_program PROPERTIES ENABLE_EXPORTS ON) # for the names of its kernels

# They stand for NVIDIA's code, so they take the project's warnings but not its sanitizers.
set(options "$<TARGET_PROPERTY:furrow_options,INTERFACE_COMPILE_OPTIONS>")
foreach(target simulated_cuda simulated_cudart simulated_cupti cuda_program)
  target_include_directories(${target} SYSTEM PRIVATE ${FURROW_CUPTI_HEADERS} ${FURROW_NVTX_HEADERS})
  target_compile_options(${target} PRIVATE "$<FILTER:${options},EXCLUDE,sanitize>" -O1)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
endforeach()
