furrow_inside_part(recorder USES furrow_ring)
