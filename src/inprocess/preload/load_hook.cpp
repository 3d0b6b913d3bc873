// Notices new libraries after the loader has linked them and before their constructors run.
//
// Every object's _init calls __gmon_start__ if anything defines it. That is the one such moment
// that needs neither a wrapper around dlopen, which would change whose search path applies, nor
// LD_AUDIT, under which libraries with much static TLS (jemalloc, the sanitizers) fail to load.
#include <atomic>

#include "common/support/keep_errno.h"
#include "inprocess/preload/child_environment.h"
#include "inprocess/preload/held_variables.h"
#include "inprocess/preload/launcher.h"
#include "inprocess/recorder/code_module.h"
#include "inprocess/recorder/sdk_loader.h"
#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"
#include "inprocess/sources/amd/preloaded/attach.h"

void furrow::none::attach(const LoadedObjects& /*loaded*/) {}

const bool furrow::recorder::session::kIsPreloaded = true;

namespace furrow::preload {
namespace {

constinit LoaderCounts seen;

[[gnu::noinline]] void on_load() {
  static constinit std::atomic<bool> busy{false};  // loading the SDK comes back here
  // A library that needs no libc can start before it. There is no environment to read until then.
  static constinit bool libc_has_started = false;
  libc_has_started = libc_has_started || environ != nullptr;
  if (!libc_has_started || busy.exchange(true)) return;

  const KeepErrno keep;
  if (seen.loads == 0) {
    remove_startup_items();
    join_job();
    hold_variables_in_interpreter();
  }
  const LoaderCounts now = LoaderCounts::now();
  if (now.unloads != seen.unloads) ++recorder::unload_generation;
  if (now.loads != seen.loads) {
    if (seen.loads != 0) release_variables_in_python();
    const LoadedObjects loaded(seen);
    follow_launcher(loaded);
#define FURROW_ATTACH(enumerator, name, source, ...) source::attach(loaded);
    FURROW_DOMAINS(FURROW_ATTACH)
#undef FURROW_ATTACH
    amd::show_runtimes_to_sdk(loaded);
    // At the program's start, ROCTx's constructor does this.
    if (seen.loads != 0) recorder::load_sdk_ahead_of_openmp();
  }
  seen = LoaderCounts::now();
  busy = false;
}

// A program that is built with -pg has a __gmon_start__ of its own, which comes first.
[[gnu::constructor(101)]] void share_with_gprof() {
  static constinit void* programs_own = nullptr;
  if (seen.loads != 0) return;
  on_load();
  const LoadedObjects loaded;
  void (*const both)() = [] {
    reinterpret_cast<void (*)()>(programs_own)();
    on_load();
  };
  const Hook hook{"__gmon_start__", reinterpret_cast<void*>(both), &programs_own};
  if (!interpose(loaded.all().front(), {&hook, 1}, loaded) && recorder::session::join())
    recorder::session::remark(Notice::kNotFollowed,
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
