#include "preload/libgomp_swap.h"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "model/runtimes.h"
#include "preload/dlsym.h"
#include "probe/gate.h"
#include "probe/loaded_library.h"
#include "probe/sdk_loader.h"
#include "probe/session.h"

namespace furrow::preload {
namespace {

using Import = LoadedObject::Import;
namespace session = probe::session;

constinit std::atomic<void*> libomp_in_use{nullptr};
// Once any code runs on libgomp, later libraries join it there.
constinit bool declined = false;

using CpuMask = std::array<cpu_set_t, 8>;
constinit CpuMask original_mask{};
constinit size_t constructors_to_watch = 0;

// By prefix, since Python wheels carry it under names like libgomp-a34b3233.so.1.
bool is_libgomp(std::string_view soname) { return soname.starts_with("libgomp"); }

bool is_openmp_name(std::string_view name) {
  return name.starts_with("GOMP_") || name.starts_with("omp_");
}

// An import with no version comes from a library that was linked without -fopenmp.
bool is_for_libgomp(const Import& import) {
  if (import.version != nullptr) return is_libgomp(import.library);
  return !import.defined_here && is_openmp_name(import.name);
}

template <typename Visit>
void for_each_libgomp_import(std::span<const LoadedObject> objects, Visit visit) {
  for (const LoadedObject& object : objects) {
    if (is_libgomp(object.soname())) continue;
    object.for_each_import([&](const Import& import) {
      if (is_for_libgomp(import)) visit(object, import);
    });
  }
}

void* look_up(void* library, const Import& import) {
  return import.version != nullptr ? dlvsym(library, import.name, import.version)
                                   : real_dlsym(library, import.name);
}

void* open_libomp() {
  const auto& named = session::settings().libomp;
  if (named[0] != '\0') return dlopen(named.data(), RTLD_NOW);
  // One that is loaded already comes first: two copies in a process do not get on.
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const char* name : kLibompNames) {
      if (void* library = dlopen(name, mode)) return library;
    }
  }
  return nullptr;
}

void decline(std::initializer_list<std::string_view> reason) {
  declined = true;
  session::remark(Notice::kLibgompKept, reason);
}

bool has_all_imports(void* libomp, std::span<const LoadedObject> objects) {
  for_each_libgomp_import(objects, [libomp](const LoadedObject& object, const Import& import) {
    if (declined || import.version == nullptr || look_up(libomp, import) != nullptr) return;
    decline({object.path().empty() ? program_invocation_name : object.path(), " needs ",
             import.name, ", which libomp lacks; build it with Clang"});
  });
  return !declined;
}

void start(void* libomp, size_t fresh) {
  // libgomp has none of libomp's warnings, such as those about deprecated calls.
  if (void* quieten = real_dlsym(libomp, "kmp_set_warnings_off")) {
    reinterpret_cast<void (*)()>(quieten)();
  }

  // libgomp reads the environment and the CPU mask as it loads. This makes libomp do the same, and
  // do it before libgomp narrows the mask. But libomp's start starts the SDK's tools, which need
  // the constructors to have run; for them the mask is put back afterwards.
  const bool have_mask = sched_getaffinity(0, sizeof original_mask, original_mask.data()) == 0;
  if (probe::tools_are_possible()) {
    constructors_to_watch = have_mask ? fresh : 0;
  } else if (void* count_processors = real_dlsym(libomp, "omp_get_num_procs")) {
    reinterpret_cast<int (*)()>(count_processors)();
    if (have_mask) sched_setaffinity(0, sizeof original_mask, original_mask.data());
  }

  const link_map* map = nullptr;
  dlinfo(libomp, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  session::remark(Notice::kOnLibomp, {map != nullptr ? map->l_name : ""});
  libomp_in_use = libomp;
}

}  // namespace

void swap_libgomp(std::span<const LoadedObject> objects, size_t fresh) {
  const auto has_libgomp_soname = [](const LoadedObject& object) {
    return is_libgomp(object.soname());
  };
  if (declined || std::ranges::none_of(objects, has_libgomp_soname) || !session::join() ||
      !probe::gate::is_recorded(Domain::kOpenMp)) {
    return;
  }
  const auto newcomers = objects.last(std::min(fresh, objects.size()));
  bool used = false;
  for_each_libgomp_import(newcomers, [&](const LoadedObject&, const Import&) { used = true; });
  if (!used) return;
  if (session::settings().keep_libgomp) {
    decline({"--keep-libgomp was given"});
    return;
  }

  void* libomp = libomp_in_use != nullptr ? libomp_in_use.load() : open_libomp();
  if (libomp == nullptr) {
    decline({"LLVM's libomp could not be loaded; install it, or name it with --libomp"});
  } else if (has_all_imports(libomp, newcomers)) {
    for_each_libgomp_import(newcomers, [libomp](const LoadedObject& object, const Import& import) {
      void* target = look_up(libomp, import);
      if (target != nullptr && !object.rebind(import, target)) {
        session::remark(Notice::kLibgompKept, {"calls in ", object.path(), " could not be moved"});
      }
    });
    if (libomp_in_use == nullptr) start(libomp, newcomers.size());
  }
  dlerror();  // the program must not find our failed look-ups there
}

void undo_libgomp_binding() {
  if (constructors_to_watch == 0) return;
  --constructors_to_watch;
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0 ||
      std::memcmp(&mask, &original_mask, sizeof mask) == 0) {
    return;
  }
  constructors_to_watch = 0;
  if (std::getenv("OMP_PROC_BIND") != nullptr || std::getenv("OMP_PLACES") != nullptr ||
      std::getenv("GOMP_CPU_AFFINITY") != nullptr) {
    sched_setaffinity(0, sizeof original_mask, original_mask.data());
  }
}

void* libomp_replacement(const char* name, const void* original) {
  void* libomp = libomp_in_use;
  Dl_info info{};
  if (libomp == nullptr || dladdr(original, &info) == 0) return nullptr;
  if (!is_libgomp(probe::file_name_of(info.dli_fname))) return nullptr;
  return real_dlsym(libomp, name);
}

}  // namespace furrow::preload
