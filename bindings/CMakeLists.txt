# Both are shipped as source: a compiled Fortran module suits only the compiler that made it.
function(furrow_binding source dir)
  configure_file(${source} ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/${dir}/ COPYONLY)
  install(FILES ${source} DESTINATION ${FURROW_ROCM_DIR}/${dir})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${FURROW_ROCM_DIR}/lib/python/roctx)
foreach(file __init__.py _calls.py context_decorators.py py.typed)
  furrow_binding(python/roctx/${file} lib/python/roctx)
endforeach()
furrow_binding(fortran/roctx.f90 include)

set(fallback ${FURROW_ROCM_DIR}/lib/python-fallback)
configure_file(python/roctx_fallback.py ${PROJECT_BINARY_DIR}/${fallback}/roctx.py COPYONLY)
install(FILES ${PROJECT_BINARY_DIR}/${fallback}/roctx.py DESTINATION ${fallback})
