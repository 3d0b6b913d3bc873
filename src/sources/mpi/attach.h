// Puts the source between a program and its MPI library.
//
// It takes MPI_X and PMPI_X alike. Fortran's bindings and other PMPI tools end in one of the two,
// so each call is seen once.
#pragma once

#include "probe/loaded_objects.h"

namespace furrow::mpi {

void attach(const probe::LoadedObjects& loaded);

}  // namespace furrow::mpi
