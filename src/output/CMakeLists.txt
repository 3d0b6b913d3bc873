find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
furrow_part(output USES furrow_summary furrow_sqlite)
target_include_directories(furrow_output SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
if(FURROW_SANITIZE) # RapidJSON 1.1 adds to a null pointer to see whether it needs memory
  set_source_files_properties(json_writer.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
