furrow_part(query USES furrow_output)
