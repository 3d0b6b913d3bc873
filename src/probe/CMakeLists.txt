furrow_inside_part(
  probe
  SOURCES modules.cpp name_cache.cpp pause.cpp recorder.cpp ring_file.cpp sdk_loader.cpp session.cpp thread.cpp
  USES furrow_ring)
