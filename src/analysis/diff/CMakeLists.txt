furrow_part(diff USES furrow_analysis)
