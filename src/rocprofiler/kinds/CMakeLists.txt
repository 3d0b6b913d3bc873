# Apart from the SDK's library, since rocprofv3 needs it too, and loading that could start tools.
furrow_inside_part(sdk_kinds USES furrow_model)
target_compile_definitions(furrow_sdk_kinds PRIVATE FURROW_SDK_STAND_INS_ONLY)
