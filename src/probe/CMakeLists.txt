furrow_inside_part(
  probe
  SOURCES modules.cpp name_cache.cpp pause.cpp recorder.cpp ring_file.cpp session.cpp thread.cpp
  USES furrow_ring)
