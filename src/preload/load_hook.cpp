// Notices new libraries after the loader has linked them and before their constructors run.
//
// Every object's _init calls __gmon_start__ if anything defines it. That is the one such moment
// that needs neither a wrapper around dlopen, which would change whose search path applies, nor
// LD_AUDIT, under which libraries with much static TLS (jemalloc, the sanitizers) fail to load.
#include <link.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "model/amd_runtimes.h"
#include "model/sdk_link.h"
#include "preload/join_job.h"
#include "probe/gate.h"
#include "probe/libomp_alias.h"
#include "probe/modules.h"
#include "probe/sdk_file.h"
#include "probe/sdk_loader.h"
#include "probe/session.h"
#include "sources/mpi/attach.h"
#include "sources/opencl/attach.h"

namespace furrow::preload {
namespace {

using probe::LoadedObject;

struct LoaderCounts {
  uint64_t loads = 0;
  uint64_t unloads = 0;
};

LoaderCounts read_counts() {
  LoaderCounts counts;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        *static_cast<LoaderCounts*>(data) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

// A copy of the loader's list, since dlopen may not be called while walking the list itself.
class Snapshot {
 public:
  explicit Snapshot(size_t capacity)
      : objects_(static_cast<LoadedObject*>(probe::map_zeros(capacity * sizeof(LoadedObject)))),
        capacity_(capacity) {
    if (objects_ != nullptr) dl_iterate_phdr(add, this);
  }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() {
    if (objects_ != nullptr) munmap(objects_, capacity_ * sizeof(LoadedObject));
  }

  [[nodiscard]] std::span<const LoadedObject> objects() const { return {objects_, size_}; }

 private:
  static int add(dl_phdr_info* info, size_t /*size*/, void* data) {
    auto& snapshot = *static_cast<Snapshot*>(data);
    new (&snapshot.objects_[snapshot.size_++]) LoadedObject(*info);
    return snapshot.size_ == snapshot.capacity_ ? 1 : 0;
  }

  LoadedObject* objects_;
  size_t capacity_;
  size_t size_ = 0;
};

void let_libomptarget_report() {
  if (!probe::needs_libomp_alias() || !probe::session::join()) return;
  const bool is_recorded = probe::gate::is_recorded(Domain::kOpenMp);
  if ((is_recorded || probe::tools_are_possible()) && !probe::load_libomp_alias("")) {
    probe::session::remark(Notice::kOpenMpToolOff,
                           {"target regions need libomp.so; add its folder to LD_LIBRARY_PATH"});
  }
}

// Those that have a dispatch table load the SDK themselves, but it is the SDK that can tell.
void show_amd_runtimes_to_sdk(std::span<const LoadedObject> newcomers) {
  const auto is_wanted = [](const LoadedObject& object) {
    const bool is_hip = object.soname().starts_with(kHipLibrary);
    if (!is_hip && !object.soname().starts_with(kRcclLibrary)) return false;
    return probe::tools_are_possible() ||
           (probe::session::join() &&
            probe::gate::is_recorded(is_hip ? Domain::kHip : Domain::kRccl));
  };
  if (std::ranges::none_of(newcomers, is_wanted)) return;
  void* sdk = probe::open_sdk();
  if (void* redirect =
          sdk != nullptr ? dlsym(sdk, "rocprofiler_furrow_redirect_runtimes") : nullptr) {
    reinterpret_cast<decltype(&rocprofiler_furrow_redirect_runtimes)>(redirect)();
  }
  dlerror();
}

[[gnu::noinline]] void on_load() {
  static constinit std::atomic<bool> busy{false};  // loading libomp comes back here
  static constinit LoaderCounts seen;
  // A library that needs no libc can start before it. There is no environment to read until then.
  static constinit bool libc_has_started = false;
  libc_has_started = libc_has_started || environ != nullptr;
  if (!libc_has_started || busy.exchange(true)) return;

  const ring::KeepErrno keep;
  if (seen.loads == 0) join_job();
  const LoaderCounts now = read_counts();
  if (now.unloads != seen.unloads) ++probe::unload_generation;
  if (now.loads != seen.loads) {
    const Snapshot snapshot(now.loads);
    let_libomptarget_report();
    mpi::attach(snapshot.objects(), now.loads - seen.loads);
    const std::span objects = snapshot.objects();
    show_amd_runtimes_to_sdk(
        objects.last(std::min<size_t>(now.loads - seen.loads, objects.size())));
    opencl::notice_libraries(objects, std::min<size_t>(now.loads - seen.loads, objects.size()));
    // At the program's start, ROCTx's constructor does this.
    if (seen.loads != 0) probe::load_sdk_ahead_of_openmp();
  }
  seen = read_counts();
  busy = false;
}

}  // namespace
}  // namespace furrow::preload

// For a process that is given LD_PRELOAD and not ASAN_OPTIONS, as a rank on another node is.
extern "C" __attribute__((visibility("default"), no_sanitize("address", "thread"))) const char*
__asan_default_options() {
  return "verify_asan_link_order=0";
}

extern "C" void __asan_init();
extern "C" void __tsan_init();

extern "C" __attribute__((visibility("default"), no_sanitize("address", "thread"))) void
__gmon_start__() {
  // This runs before any constructor, a sanitizer's too.
#if defined(__SANITIZE_ADDRESS__)
  __asan_init();
#elif defined(__SANITIZE_THREAD__)
  __tsan_init();
#endif
  furrow::preload::on_load();
}
