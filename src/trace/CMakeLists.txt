pkg_check_modules(TRACE_LIBRARIES REQUIRED IMPORTED_TARGET libzstd>=1.4 libxxhash>=0.8)
furrow_part(trace FOLDERS format write read clocks USES furrow_base furrow_model PkgConfig::TRACE_LIBRARIES)
