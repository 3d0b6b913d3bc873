# The collector's end is all in headers.
furrow_inside_part(ring SOURCES producer.cpp USES furrow_model)
