furrow_part(
  cluster
  SOURCES launcher.cpp mpi.cpp outline.cpp shared_trace.cpp team.cpp
  USES furrow_trace ${CMAKE_DL_LIBS})
