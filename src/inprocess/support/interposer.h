// Takes the calls to a library's functions, given the library and a table of hooks.
//
// It points the library's own dynamic symbols at wrappers, and then the calls that the loader has
// already bound to those functions. So the loader still decides which library a name means, for
// linked calls, dlsym and dlvsym, under RTLD_GLOBAL, RTLD_LOCAL and RTLD_DEEPBIND alike. No name is
// added to the process, which would mislead a program that probes for one.
//
// Nothing is remembered about a library, since it may be unloaded and another put at its address.
// Its symbols say whether it has been interposed.
#pragma once

#include <span>
#include <string_view>

#include "inprocess/support/loaded_objects.h"

namespace furrow {

struct Hook {
  std::string_view name;
  void* wrapper = nullptr;
  // Where the wrapper finds the library's function, or null if the library lacks it. Hooks for
  // aliases share one.
  void** original = nullptr;
};

// Whether the library's symbol of this name leads out of the library.
bool is_interposed(const LoadedObject& library, std::string_view name);

// These write to relocated data, so call them only while the loader is running constructors. They
// return false if the system forbids that.

// The library's calls to its own functions are not the program's, and do not reach the wrappers.
[[nodiscard]] bool interpose(const LoadedObject& library, std::span<const Hook> hooks,
                             const LoadedObjects& loaded);

// Leads `caller` around the wrappers of an interposed library. A call that the loader may give to
// another library is left to it.
bool bypass(const LoadedObject& caller, const LoadedObject& library, std::span<const Hook> hooks,
            const LoadedObjects& loaded);

// For a library that a process can have several copies of. Each has wrappers of its own, and
// `wrappers` are those for `name`. Returns the index of one that is not in use, or their number.
size_t unused_copy(std::string_view name, std::span<void* const> wrappers,
                   const LoadedObjects& loaded);

}  // namespace furrow
