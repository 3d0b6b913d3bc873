#include "sources/mpi/attach.h"

#include <algorithm>

#include "generated/mpi_functions.h"
#include "probe/gate.h"
#include "probe/interposer.h"
#include "probe/loaded_library.h"
#include "probe/session.h"
#include "sources/mpi/functions.h"
#include "sources/mpi/library.h"

namespace furrow::mpi {
namespace {

using probe::LoadedObject;

// Serial stubs and other tools have MPI_Init, but not this.
constexpr std::string_view kHallmark = "PMPI_Init";

#define FURROW_MPI_NAMES(...) +2  // NOLINT(bugprone-macro-parentheses)
FURROW_SPARSE constinit std::array<probe::Hook, 0 FURROW_MPI_FUNCTIONS(FURROW_MPI_NAMES)> hooks{};
#undef FURROW_MPI_NAMES

bool is_recorded() { return probe::gate::is_recorded(Domain::kMpi); }

void report_untraced(const LoadedObject& object, std::string_view why) {
  if (!is_recorded()) return;
  probe::session::remark(Notice::kNotFollowed,
                         {"the MPI calls to ", object.title(), ", which ", why});
}

bool is_attached(const LoadedObject& object) {
  return std::ranges::any_of(std::array{"MPI_Init", "PMPI_Init", "MPI_Pcontrol", "PMPI_Pcontrol"},
                             [&](const char* name) { return probe::is_interposed(object, name); });
}

bool is_plugin_of_open_mpi(const LoadedObject& object) {
  const std::string_view file = probe::file_name_of(object.path());
  return file.starts_with("mca_") || file.starts_with("libmca_");
}

void take_over(const LoadedObject& object, const probe::LoadedObjects& loaded) {
  if (object.path().empty()) {
    return report_untraced(object, "has MPI built in; link it to a shared MPI library");
  }
  Library found{};
  if (!found.recognize(object)) {
    return report_untraced(object, "has the ABI of neither Open MPI nor MPICH");
  }
  if (std::ranges::any_of(loaded.all(), is_attached))
    return report_untraced(object, "is the second MPI in its process");

  library = found;
  for (size_t index = 0; index < functions().size(); ++index) {
    const Row row = row_of(index);
    Function& function = functions()[index];
    function.describe(row);
    // It pauses the other domains too. A hook with no name takes nothing.
    const bool is_wanted = is_recorded() || std::string_view(row.name()) == "MPI_Pcontrol";
    hooks[2 * index] = {is_wanted ? row.name() : "", entrance_of(index), &function.original};
    hooks[2 * index + 1] = {is_wanted ? row.profiling_name : "", entrance_of(index),
                            &function.original};
  }
  if (!probe::interpose(object, hooks, loaded))
    report_untraced(object, "this system forbids redirecting");
}

}  // namespace

void attach(const probe::LoadedObjects& loaded) {
  for (const LoadedObject& object : loaded.fresh()) {
    if (object.find(kHallmark) != nullptr && !is_attached(object) && probe::session::join()) {
      take_over(object, loaded);
    }
  }
  // What the library asks of itself, as its I/O does, is not the program's doing.
  for (const LoadedObject& plugin : loaded.fresh()) {
    if (!is_plugin_of_open_mpi(plugin)) continue;
    const auto attached = std::ranges::find_if(loaded.all(), is_attached);
    if (attached != loaded.all().end()) probe::bypass(plugin, *attached, hooks, loaded);
  }
}

}  // namespace furrow::mpi
