# The collector's end is all in headers.
furrow_inside_part(ring USES furrow_model)
