furrow_part(import_job USES furrow_import_chrome furrow_import_nsight furrow_import_otf2 furrow_import_rocpd
                            furrow_import_rocprofv3)
