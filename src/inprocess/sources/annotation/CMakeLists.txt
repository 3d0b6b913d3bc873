furrow_source(annotation USES furrow_recorder)
