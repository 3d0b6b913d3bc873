furrow_inside_part(openmp SOURCES callback.cpp devices.cpp mutexes.cpp regions.cpp tasks.cpp tool.cpp
                   USES furrow_probe)
