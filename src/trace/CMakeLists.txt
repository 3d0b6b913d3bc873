pkg_check_modules(TRACE_LIBRARIES REQUIRED IMPORTED_TARGET libzstd>=1.4 libxxhash>=0.8)
furrow_part(
  trace
  SOURCES chunk_scanner.cpp columns.cpp event_chunk.cpp excerpt.cpp filter.cpp folder.cpp format.cpp
          clocks/alignment.cpp clocks/messages.cpp clocks/offsets.cpp clocks/orderings.cpp
          emptiness.cpp job_notices.cpp rank_set.cpp
          mpi_marks.cpp open_events.cpp pass.cpp share.cpp share_reader.cpp stored_operation.cpp
          stream_file.cpp stream_writer.cpp thread_writer.cpp timebase.cpp trace.cpp
  USES furrow_base furrow_model PkgConfig::TRACE_LIBRARIES)
