furrow_source(itt USES furrow_annotation)
