// Sees to it that a program finds the preloaded ROCTx, however it looks for one.

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"

namespace furrow::roctx {
namespace {

constexpr std::string_view kPush = "roctxRangePushA";

// Leads the functions of other ROCTx libraries to the preloaded ones. A linked call finds those by
// itself, but not a look-up in one library, or a call from one that has RTLD_DEEPBIND.
void stand_in(const LoadedObject& self, const LoadedObject& library, const LoadedObjects& loaded) {
  std::array<Hook, 32> hooks;
  std::array<void*, hooks.size()> replaced{};
  size_t count = 0;
  for (const ElfW(Sym) & symbol : self.symbols()) {
    if (!self.name_of(symbol).starts_with("roctx") || count == hooks.size()) continue;
    hooks[count] = {self.name_of(symbol), self.function_of(symbol), &replaced[count]};
    if (hooks[count].wrapper != nullptr) ++count;
  }
  if (!interpose(library, std::span(hooks).first(count), loaded) && recorder::session::join()) {
    recorder::session::remark(Notice::kNotRecorded, {"calls that look their function up in ",
                                                     library.path(), ", on this system"});
  }
}

// An interpreter asks as it starts, from one thread, and copies the answer.
char* pythons_getenv(const char* name) {
  char* const given = std::getenv(name);
  if (std::string_view(name) != "PYTHONPATH") return given;
  FURROW_SPARSE static constinit FixedText<(1 << 17) + PATH_MAX> path;
  path.clear();
  if (given != nullptr && *given != '\0') path << given << ":";
  path << own_module().folder() << "rocm/lib/python-fallback";
  return const_cast<char*>(path.c_str());
}

// Lets a recorded Python import Furrow's `roctx` if it has no other. The interpreter is shown a
// longer PYTHONPATH, and the environment stays as it is: scripts often give that variable a value
// only if it has none. bindings/python/roctx_fallback.py does the rest.
void offer_to_python(const LoadedObjects& loaded) {
  for (const LoadedObject& object : loaded.fresh()) {
    // CPython has this from 3.8 on, which the package needs.
    if (object.find("Py_InitializeFromConfig") == nullptr || !recorder::session::join()) continue;
    object.for_each_import([&object](const LoadedObject::Import& import) {
      if (std::string_view(import.name) != "getenv") return;
      static_cast<void>(object.rebind(import, reinterpret_cast<void*>(pythons_getenv)));
    });
  }
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  offer_to_python(loaded);
  const auto self = std::ranges::find_if(
      loaded.all(), [](const LoadedObject& each) { return each.contains(kPush.data()); });
  for (const LoadedObject& library : loaded.fresh()) {
    // One that comes earlier is the user's own wrapper, and may lead here.
    if (&library > &*self && library.function(kPush) != nullptr && !is_interposed(library, kPush)) {
      stand_in(*self, library, loaded);
    }
  }
}

}  // namespace furrow::roctx
