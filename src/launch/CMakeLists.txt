furrow_part(
  launch
  SOURCES clock_exchange.cpp collector_process.cpp environment.cpp error_pipe.cpp helper.cpp
          inheritance.cpp installation.cpp job.cpp outer_recording.cpp own_roctx.cpp
          parent_thread.cpp program.cpp recording.cpp remote.cpp signal_relay.cpp
          terminal.cpp witness.cpp
  USES furrow_collector)
target_compile_definitions(
  furrow_launch
  PRIVATE FURROW_ROCM_DIR="${FURROW_ROCM_DIR}"
          FURROW_ROCTX_DIR="${FURROW_ROCTX_DIR}"
          FURROW_PRELOAD_LIBRARY="${FURROW_PRIVATE_DIR}/$<TARGET_FILE_NAME:furrow_preload_library>")
