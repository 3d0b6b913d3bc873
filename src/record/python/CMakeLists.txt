furrow_part(python USES furrow_unwind furrow_trace)
