furrow_part(analysis SOURCES details.cpp durations.cpp roles.cpp summary.cpp USES furrow_trace)
