furrow_inside_part(support)
