furrow_part(cluster USES furrow_trace ${CMAKE_DL_LIBS})
