furrow_inside_part(native SOURCES native.cpp USES furrow_annotation)
