// Notices new libraries after the loader has linked them and before their constructors run.
//
// Every object's _init calls __gmon_start__ if anything defines it. That is the one such moment
// that needs neither a wrapper around dlopen, which would change whose search path applies, nor
// LD_AUDIT, under which libraries with much static TLS (jemalloc, the sanitizers) fail to load.
#include <algorithm>
#include <atomic>

#include "model/amd_runtimes.h"
#include "model/sdk_link.h"
#include "preload/amd_register.h"
#include "preload/child_environment.h"
#include "preload/cupti_claim.h"
#include "preload/join_job.h"
#include "preload/launcher.h"
#include "preload/other_roctx.h"
#include "preload/python_path.h"
#include "probe/gate.h"
#include "probe/interposer.h"
#include "probe/modules.h"
#include "probe/sdk_file.h"
#include "probe/sdk_loader.h"
#include "probe/session.h"
#include "sources/mpi/attach.h"
#include "sources/opencl/attach.h"
#include "sources/openmp/attach.h"

namespace furrow::preload {
namespace {

using probe::LoadedObject;
using probe::LoaderCounts;

// Those that have a dispatch table load the SDK themselves, but it is the SDK that can tell.
void show_amd_runtimes_to_sdk(const probe::LoadedObjects& loaded) {
  const auto is_wanted = [](const LoadedObject& object) {
    const bool is_hip = object.soname().starts_with(kHipLibrary);
    if (!is_hip && !object.soname().starts_with(kRcclLibrary)) return false;
    return probe::tools_are_possible() ||
           (probe::session::join() &&
            probe::gate::is_recorded(is_hip ? Domain::kHip : Domain::kRccl));
  };
  if (std::ranges::none_of(loaded.fresh(), is_wanted)) return;
  void* sdk = probe::open_sdk();
  if (void* redirect =
          sdk != nullptr ? dlsym(sdk, "rocprofiler_furrow_redirect_runtimes") : nullptr) {
    reinterpret_cast<decltype(&rocprofiler_furrow_redirect_runtimes)>(redirect)();
  }
  dlerror();
}

constinit LoaderCounts seen;

[[gnu::noinline]] void on_load() {
  static constinit std::atomic<bool> busy{false};  // loading the SDK comes back here
  // A library that needs no libc can start before it. There is no environment to read until then.
  static constinit bool libc_has_started = false;
  libc_has_started = libc_has_started || environ != nullptr;
  if (!libc_has_started || busy.exchange(true)) return;

  const ring::KeepErrno keep;
  if (seen.loads == 0) {
    take_back_roctx_folder();
    join_job();
  }
  const LoaderCounts now = LoaderCounts::now();
  if (now.unloads != seen.unloads) ++probe::unload_generation;
  if (now.loads != seen.loads) {
    const probe::LoadedObjects loaded(seen);
    for (const auto attach :
         {follow_launcher, offer_roctx_to_python, direct_amd_register, stand_in_for_roctx,
          openmp::attach, mpi::attach, opencl::attach, watch_cupti, show_amd_runtimes_to_sdk}) {
      attach(loaded);
    }
    // At the program's start, ROCTx's constructor does this.
    if (seen.loads != 0) probe::load_sdk_ahead_of_openmp();
  }
  seen = LoaderCounts::now();
  busy = false;
}

// A program that is built with -pg has a __gmon_start__ of its own, which comes first.
[[gnu::constructor(101)]] void share_with_gprof() {
  static constinit void* programs_own = nullptr;
  if (seen.loads != 0) return;
  on_load();
  const probe::LoadedObjects loaded;
  void (*const both)() = [] {
    reinterpret_cast<void (*)()>(programs_own)();
    on_load();
  };
  const probe::Hook hook{"__gmon_start__", reinterpret_cast<void*>(both), &programs_own};
  if (!probe::interpose(loaded.all().front(), {&hook, 1}, loaded) && probe::session::join())
    probe::session::remark(Notice::kNotFollowed,
                           {"the runtimes that a program built with -pg opens"});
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
