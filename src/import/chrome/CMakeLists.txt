furrow_part(import_chrome USES furrow_import)
