#include "sources/mpi/attach.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>

#include "probe/gate.h"
#include "probe/loaded_library.h"
#include "probe/session.h"
#include "sources/mpi/functions.h"
#include "sources/mpi/library.h"

namespace furrow::mpi {
namespace {

using probe::LoadedObject;
using Import = LoadedObject::Import;

constinit const void* attached_symbol = nullptr;  // one of the library in use

void report_untraced(const LoadedObject& object, std::string_view why) {
  const std::string_view path = object.path().empty() ? program_invocation_name : object.path();
  probe::session::remark(Notice::kNotRecorded, {"the MPI of ", path, ", which ", why});
}

// Null unless the import is of a function that is recorded.
const Function* function_for(const Import& import) {
  std::string_view name = import.name;
  if (name.starts_with("PMPI")) name.remove_prefix(1);
  if (!name.starts_with("MPI")) return nullptr;
  const auto found = std::ranges::find_if(functions(), [name](const Function& function) {
    return function.original != nullptr && function.row.name() == name;
  });
  return found != functions().end() ? &*found : nullptr;
}

void* entrance_for(const Function& function) {
  return entrance_of(static_cast<size_t>(&function - functions().data()));
}

// Each of these returns false if a word could not be written.

bool move_symbols(const LoadedObject& object) {
  bool is_done = true;
  for (size_t index = 0; index < rows().size(); ++index) {
    const Row& row = rows()[index];
    const auto* const profiling = object.find(row.profiling_name);
    functions()[index].describe(row,
                                profiling != nullptr ? object.function_of(*profiling) : nullptr);
    if (functions()[index].original == nullptr) continue;
    for (const auto* symbol : {profiling, object.find(row.name())}) {
      if (symbol != nullptr) is_done &= object.redefine(*symbol, entrance_of(index));
    }
  }
  return is_done;
}

bool move_bound_calls(const LoadedObject& caller, const LoadedObject& object) {
  bool is_done = true;
  caller.for_each_import([&](const Import& import) {
    const Function* const function = object.contains(*import.slot) ? function_for(import) : nullptr;
    if (function != nullptr) is_done &= caller.rebind(import, entrance_for(*function));
  });
  return is_done;
}

// What the library asks of itself, as its I/O does, is not the program's doing. Calls that another
// tool takes first stay with that tool.
bool keep_calls_inside(const LoadedObject& part) {
  bool is_done = true;
  part.for_each_import([&](const Import& import) {
    const Function* const function = function_for(import);
    if (function == nullptr) return;
    const void* const first = dlsym(RTLD_DEFAULT, import.name);
    if (first == nullptr || first == entrance_for(*function)) {
      is_done &= part.rebind(import, function->original);
    }
  });
  dlerror();
  return is_done;
}

bool is_plugin_of_open_mpi(const LoadedObject& object) {
  const std::string_view file = probe::file_name_of(object.path());
  return file.starts_with("mca_") || file.starts_with("libmca_");
}

void take_over(const LoadedObject& object, std::span<const LoadedObject> newcomers) {
  if (object.path().empty()) {
    return report_untraced(object, "has it built in; link it to a shared MPI library");
  }
  Library found{};
  if (!found.recognize(object)) {
    return report_untraced(object, "has the ABI of neither Open MPI nor MPICH");
  }
  if (attached_symbol != nullptr) return report_untraced(object, "is the second in its process");
  library = found;
  attached_symbol = object.find("PMPI_Init");
  bool is_done = move_symbols(object) && keep_calls_inside(object);
  for (const LoadedObject& caller : newcomers) {
    if (&caller != &object) is_done &= move_bound_calls(caller, object);
  }
  if (!is_done) report_untraced(object, "this system forbids redirecting");
}

}  // namespace

void attach(std::span<const LoadedObject> objects, size_t fresh) {
  const std::span newcomers = objects.last(std::min(fresh, objects.size()));
  const auto is_attached = [](const LoadedObject& each) { return each.contains(attached_symbol); };
  if (attached_symbol != nullptr &&
      std::ranges::none_of(objects.first(objects.size() - newcomers.size()), is_attached)) {
    attached_symbol = nullptr;  // it was unloaded
  }
  for (const LoadedObject& object : newcomers) {
    // Serial stubs and other tools have MPI_Init, but not this.
    if (object.find("PMPI_Init") != nullptr && probe::session::join() &&
        probe::gate::is_recorded(Domain::kMpi)) {
      take_over(object, newcomers);
    }
  }
  for (const LoadedObject& object : newcomers) {
    if (attached_symbol != nullptr && is_plugin_of_open_mpi(object)) keep_calls_inside(object);
  }
}

}  // namespace furrow::mpi
