// A program with a profiler of its own, as PyTorch has, must get CUPTI as it would untraced.
#include "preload/cupti_claim.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "model/cuda.h"
#include "preload/dlsym.h"
#include "probe/loaded_library.h"
#include "ring/keep_errno.h"

namespace furrow::preload {
namespace {

constinit CuptiClaim cupti_claim{};

void claim_cupti() {
  cupti_claim.is_made = true;
  if (const auto give_way = cupti_claim.give_way.exchange(nullptr)) give_way();
}

void* symbol_under(const char* path, const char* name) {
  void* library = path == nullptr ? nullptr : dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* symbol = real_dlsym(library, name);
  dlclose(library);
  return symbol;
}

// CUPTI may be out of the global scope, as it is behind a Python module.
void* cupti_function(const char* name, const void* caller) {
  const ring::KeepErrno keep;
  void* function = real_dlsym(RTLD_NEXT, name);
  if (Dl_info info; function == nullptr && dladdr(caller, &info) != 0)
    function = symbol_under(info.dli_fname, name);
  if (function == nullptr) function = symbol_under(probe::path_of_loaded("libcupti.so"), name);
  dlerror();
  return function;
}

template <typename... Args>
int claim_and_call(const char* name, const void* caller, Args... args) {
  constexpr int kNotInitialized = 15;
  auto* function = reinterpret_cast<int (*)(Args...)>(cupti_function(name, caller));
  if (function == nullptr) return kNotInitialized;
  claim_cupti();
  return function(args...);
}

}  // namespace

void note_cupti_lookup(const char* name) {
  constexpr std::array<std::string_view, 3> kClaiming = {"cuptiSubscribe", "cuptiSubscribe_v2",
                                                         "cuptiActivityRegisterCallbacks"};
  if (std::ranges::find(kClaiming, name) != kClaiming.end()) claim_cupti();
}

}  // namespace furrow::preload

furrow::CuptiClaim* furrow_cupti_claim() { return &furrow::preload::cupti_claim; }

#pragma GCC visibility push(default)
extern "C" {

int cuptiSubscribe(void* subscriber, void* callback, void* data) {
  return furrow::preload::claim_and_call(__func__, __builtin_return_address(0), subscriber,
                                         callback, data);
}

int cuptiSubscribe_v2(void* subscriber, void* callback, void* data, void* options) {
  return furrow::preload::claim_and_call(__func__, __builtin_return_address(0), subscriber,
                                         callback, data, options);
}

int cuptiActivityRegisterCallbacks(void* request, void* complete) {
  return furrow::preload::claim_and_call(__func__, __builtin_return_address(0), request, complete);
}
}
#pragma GCC visibility pop
