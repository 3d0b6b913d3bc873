// Puts the source between a program and its MPI library.
//
// It takes MPI_X and PMPI_X alike. Fortran's bindings and other PMPI tools end in one of the two,
// so each call is seen once.

#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/source.h"
#include "inprocess/sources/mpi/functions.h"
#include "inprocess/sources/mpi/library.h"
#include "inprocess/support/allocation.h"
#include "inprocess/support/system.h"

namespace furrow::mpi {
namespace {

FURROW_SPARSE constinit std::array<Hook, 2 * kFunctionCount> hooks{};

// What the library asks of itself, as its I/O does, is not the program's doing.
bool is_plugin_of_open_mpi(const LoadedObject& object) {
  const std::string_view file = object.file_name();
  return file.starts_with("mca_") || file.starts_with("libmca_");
}

bool prepare(const LoadedObject& object);

constexpr recorder::InterposedApi kApi = {
    .domains = served_by(Domain::kMpi),
    .title = "MPI",
    .hooks = [] { return std::span<const Hook>(hooks); },
    .symbol = "PMPI_Init",  // serial stubs and other tools have MPI_Init, but not this
    .noun = "MPI",
    .is_always_needed = true,  // for MPI_Pcontrol, which pauses the other domains too
    .prepare = prepare,
    .is_unrecorded_caller = is_plugin_of_open_mpi,
};

bool prepare(const LoadedObject& object) {
  Library found{};
  if (object.is_program() || !found.recognize(object)) {
    kApi.report_untraced(object, object.is_program()
                                     ? "which has MPI built in; link it to a shared MPI library"
                                     : "which has the ABI of neither Open MPI nor MPICH");
    return false;
  }
  library = found;
  report_no_memory = [] { report_gap("some messages of MPI, because memory ran out"); };
  Hook* hook = hooks.data();
  for (Function& function : describe_functions()) {
    // A hook with no name takes nothing.
    const bool is_wanted = recorder::gate::is_recorded(Domain::kMpi) ||
                           std::string_view(function.name()) == "MPI_Pcontrol";
    for (const char* name : {function.name(), function.profiling_name})
      *hook++ = {is_wanted ? name : "", function.wrapper, &function.original};
  }
  return true;
}

}  // namespace

void attach(const LoadedObjects& loaded) { recorder::interpose_api(kApi, loaded); }

}  // namespace furrow::mpi
