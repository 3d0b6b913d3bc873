furrow_source(native USES furrow_annotation)
