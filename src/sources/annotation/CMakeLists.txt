furrow_inside_part(annotation SOURCES scope.cpp ranges.cpp USES furrow_probe)
