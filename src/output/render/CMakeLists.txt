furrow_part(render USES furrow_output furrow_diagnose furrow_diff)
