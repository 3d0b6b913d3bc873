furrow_source(torch USES furrow_annotation)
