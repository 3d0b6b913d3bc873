# Apart from the recorder, which is one OMPT tool of this source. The SDK is another.
furrow_inside_part(
  libgomp
  SOURCES attach.cpp call.cpp dependences.cpp inquiry.cpp mutexes.cpp regions.cpp target.cpp
          tasks.cpp thread.cpp tool.cpp worksharing.cpp
  USES furrow_model)
# See thunk_of.
target_compile_options(furrow_libgomp PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-switch-conversion>)
