furrow_source(nvtx USES furrow_annotation)
