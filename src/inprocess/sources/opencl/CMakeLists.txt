furrow_source(opencl USES furrow_recorder)
