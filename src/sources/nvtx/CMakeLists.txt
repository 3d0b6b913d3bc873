furrow_inside_part(nvtx SOURCES calls.cpp extensions.cpp injection.cpp nccl.cpp wide_text.cpp USES furrow_annotation)
