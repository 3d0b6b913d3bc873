furrow_inside_part(
  opencl
  SOURCES attach.cpp calls.cpp commands.cpp devices.cpp enqueues.cpp memory.cpp queues.cpp
          regions.cpp
  USES furrow_probe)
