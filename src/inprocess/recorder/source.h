// How a source starts.
//
// A source is a folder in inprocess/sources and a row in common/model/domains.h. The folder defines
// `attach` in a namespace of its own name. That is called as the process starts and after each
// dlopen, by one thread at a time, when the new libraries are linked and before their constructors
// run. Most sources answer with one call of `interpose_api`. For a table of functions that names
// its library, even that is generated: see docs/api-tables.md.
#pragma once

#include <span>
#include <string_view>

#include "common/model/domains.h"
#include "inprocess/support/interposer.h"

#define FURROW_DECLARE_SOURCE(enumerator, name, source, ...) \
  namespace furrow::source {                                 \
  void attach(const LoadedObjects& loaded);                  \
  }
FURROW_DOMAINS(FURROW_DECLARE_SOURCE)
#undef FURROW_DECLARE_SOURCE

namespace furrow::recorder {

// The functions of a shared library. Each wrapper has one original, so only one library at a time
// is recorded, and the trace names any other.
struct InterposedApi {
  // Tells the user that "the TITLE calls to the library, WHY" are missing, if they were wanted.
  void report_untraced(const Module& library, std::string_view why) const;
  void report_second(const Module& library) const;

  uint32_t domains;                  // for which it is needed, as from `served_by`
  std::string_view title;            // for messages
  std::span<const Hook> (*hooks)();  // asked only in a recorded process that has the library
  // The library is known by the start of its soname, or else by a symbol that it defines.
  std::string_view soname{};
  std::string_view symbol{};
  std::string_view noun = "library";
  bool is_always_needed = false;  // even if none of `domains` is recorded
  // Before the library is interposed. It refuses by returning false.
  bool (*prepare)(const LoadedObject& library) = nullptr;
  // Whether a module's calls are not the program's doing. They then go straight to the library.
  bool (*is_unrecorded_caller)(const LoadedObject& caller) = nullptr;
};

// Takes the calls to the API's library, if that has just been loaded. Returns whether it was.
bool interpose_api(const InterposedApi& api, const LoadedObjects& loaded);

}  // namespace furrow::recorder
