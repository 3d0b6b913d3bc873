// Puts the source between a program and its MPI library.
//
// The library's own dynamic symbols, MPI_X and PMPI_X alike, are pointed at entrances. So no name
// is added to the process, which would mislead programs that probe for MPI or bring stubs of their
// own. Fortran's bindings and other PMPI tools end in one of the two, and each call is seen once.
#pragma once

#include <span>

#include "probe/loaded_object.h"

namespace furrow::mpi {

// `objects` is all that is loaded. The last `fresh` of them have not run any code yet.
void attach(std::span<const probe::LoadedObject> objects, size_t fresh);

}  // namespace furrow::mpi
