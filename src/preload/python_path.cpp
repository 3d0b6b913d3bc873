#include "preload/python_path.h"

#include <climits>
#include <cstdlib>

#include "preload/own_library.h"
#include "probe/loaded_library.h"
#include "probe/session.h"

namespace furrow::preload {
namespace {

// An interpreter asks as it starts, from one thread, and copies the answer.
char* pythons_getenv(const char* name) {
  char* const given = std::getenv(name);
  if (std::string_view(name) != "PYTHONPATH") return given;
  FURROW_SPARSE static constinit probe::FixedText<(1 << 17) + PATH_MAX> path;
  path.clear();
  if (given != nullptr && *given != '\0') path << given << ":";
  path << probe::folder_of(own_library()) << "rocm/lib/python-fallback";
  return const_cast<char*>(path.c_str());
}

}  // namespace

void offer_roctx_to_python(const probe::LoadedObjects& loaded) {
  for (const probe::LoadedObject& object : loaded.fresh()) {
    // CPython has this from 3.8 on, which the package needs.
    if (object.find("Py_InitializeFromConfig") == nullptr || !probe::session::join()) continue;
    object.for_each_import([&object](const probe::LoadedObject::Import& import) {
      if (std::string_view(import.name) != "getenv") return;
      static_cast<void>(object.rebind(import, reinterpret_cast<void*>(pythons_getenv)));
    });
  }
}

}  // namespace furrow::preload
