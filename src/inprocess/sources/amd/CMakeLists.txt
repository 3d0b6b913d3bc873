# This source is linked into the SDK's library, which is its consumer (consumer.h). A runtime hands
# its tables to just one library, which has to serve tools with or without a recording; and a
# process with no AMD runtime should not pay for loading the wrappers. Only preloaded/, which leads
# the runtimes here, is in every traced process.
furrow_inside_part(amd FOLDERS api device USES furrow_model)
target_compile_definitions(furrow_amd PRIVATE FURROW_SDK_STAND_INS_ONLY)
# Most of the work of compiling, and it seldom changes.
set_source_files_properties(api/operations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(trampoline)
