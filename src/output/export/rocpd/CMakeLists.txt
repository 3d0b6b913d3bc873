furrow_part(rocpd USES furrow_export)
