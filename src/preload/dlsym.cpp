// A program that opens AMD's ROCTx library and looks its functions up by name would go around the
// preloaded ones. So dlsym is wrapped, and answers those names with Furrow's.
#include "preload/dlsym.h"

#include <dlfcn.h>

#include <atomic>

#include "preload/cupti_claim.h"

// Sanitizer runtimes call dlsym while they start, before anything instrumented can run.
#define FURROW_UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

namespace furrow::preload {
namespace {

using Dlsym = void* (*)(void* handle, const char* name);

FURROW_UNINSTRUMENTED Dlsym next_dlsym() {
#if defined(__x86_64__)
  constexpr const char* kOldestVersion = "GLIBC_2.2.5";
#else
  constexpr const char* kOldestVersion = "GLIBC_2.17";
#endif
  static constinit void* found = nullptr;
  void* next = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (next == nullptr) {
    next = dlvsym(RTLD_NEXT, "dlsym", kOldestVersion);
    __atomic_store_n(&found, next, __ATOMIC_RELAXED);
  }
  return reinterpret_cast<Dlsym>(next);
}

FURROW_UNINSTRUMENTED bool starts_with(const char* name, const char* prefix) {
  while (*prefix != '\0' && *name == *prefix) {
    ++name;
    ++prefix;
  }
  return *prefix == '\0';
}

// Null unless the look-up would succeed, and should give something else.
void* replacement(void* handle, const char* name) {
  return real_dlsym(handle, name) != nullptr ? real_dlsym(RTLD_DEFAULT, name) : nullptr;
}

}  // namespace

void* real_dlsym(void* handle, const char* name) { return next_dlsym()(handle, name); }

// Says which function is to answer a call to dlsym.
extern "C" FURROW_UNINSTRUMENTED [[gnu::used]] Dlsym furrow_route_dlsym(void* handle,
                                                                        const char* name) {
  if (name != nullptr && starts_with(name, "cupti")) note_cupti_lookup(name);
  const bool of_interest = handle != RTLD_NEXT && name != nullptr && starts_with(name, "roctx");
  return of_interest && replacement(handle, name) != nullptr ? replacement : next_dlsym();
}

}  // namespace furrow::preload
