# Each goes into a library inside the traced process, and into the programs that describe a machine.
furrow_inside_part(cupti SOURCES cupti.cpp USES furrow_model)
furrow_inside_part(program_file SOURCES program_file.cpp)
furrow_inside_part(topology SOURCES topology.cpp USES furrow_model)
