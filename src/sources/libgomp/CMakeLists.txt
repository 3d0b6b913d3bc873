# Apart from the recorder, which is one OMPT tool of this source. The SDK is another.
furrow_inside_part(
  libgomp
  SOURCES attach.cpp call.cpp dependences.cpp inquiry.cpp mutexes.cpp regions.cpp target.cpp
          tasks.cpp thread.cpp tool.cpp worksharing.cpp
  USES furrow_model)
furrow_keep_scalar(libgomp)
