furrow_part(summary USES furrow_analysis)
