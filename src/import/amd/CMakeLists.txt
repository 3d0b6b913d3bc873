furrow_part(import_amd USES furrow_import)
