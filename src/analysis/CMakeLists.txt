furrow_part(analysis SOURCES details.cpp durations.cpp summary.cpp USES furrow_trace)
