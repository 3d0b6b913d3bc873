furrow_source(mpi USES furrow_recorder)
furrow_keep_scalar(mpi)
