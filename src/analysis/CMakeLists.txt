furrow_part(analysis SOURCES durations.cpp summary.cpp USES furrow_trace)
