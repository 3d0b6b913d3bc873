furrow_inside_part(itt SOURCES attach.cpp counters.cpp spans.cpp tasks.cpp USES furrow_annotation)
