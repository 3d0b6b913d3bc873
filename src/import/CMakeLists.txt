find_package(ZLIB REQUIRED)
furrow_part(import USES furrow_trace furrow_demangle ZLIB::ZLIB)
