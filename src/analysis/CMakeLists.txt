furrow_part(analysis USES furrow_cluster furrow_trace)
