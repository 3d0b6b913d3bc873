furrow_inside_part(
  probe
  SOURCES link.cpp modules.cpp name_cache.cpp pause.cpp recorder.cpp recorder_devices.cpp
          recorder_names.cpp ring_file.cpp
          sdk_loader.cpp selection.cpp session.cpp thread.cpp
  USES furrow_ring)

# Apart, since the SDK needs it and no recorder.
furrow_inside_part(loaded_object SOURCES interposer.cpp loaded_object.cpp loaded_objects.cpp)
