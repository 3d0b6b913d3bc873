// Fills the tables of each copy of NVTX in the process, which finds this library through
// NVTX_INJECTION64_PATH. What is left empty does nothing.

#include <initializer_list>

#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/nvtx/calls.h"

namespace furrow::nvtx {
namespace {

template <typename Callable>
Function erased(Callable callable) {
  return reinterpret_cast<Function>(+callable);
}

template <auto kCall, typename Signature = decltype(kCall)>
struct Forms;

template <auto kCall, typename Result, typename... Rest>
struct Forms<kCall, Result (*)(const Scope*, Rest...)> {
  static Result with_no_domain(Rest... rest) { return kCall(nullptr, rest...); }
  static Result with_text(const char* message) {
    const Attributes attributes = attributes_of(message);
    return kCall(nullptr, &attributes);
  }
};

// The W form of a function whose last argument is text.
template <auto kCall, typename... First>
auto widened(First... first, const wchar_t* text) {
  return kCall(first..., Narrowed(text).c_str());
}

template <Operation kOperation, typename Handle>
void name_as(Handle named, const char* name) {
  recorder::Recorder(kDomain).name_handle(kOperation, static_cast<uint64_t>(named), name);
}

// Its A and W forms.
#define FURROW_TEXT_FORMS(call, ...) erased(call), erased(widened<call __VA_OPT__(, ) __VA_ARGS__>)
#define FURROW_NAMING(op, Handle) FURROW_TEXT_FORMS((name_as<operation(op), Handle>), Handle)

void fill(const Callbacks& callbacks, Module module, std::initializer_list<Function> functions) {
  Function** table = nullptr;
  unsigned size = 0;
  if (callbacks.get_functions(module, &table, &size) == 0 || table == nullptr) return;
  unsigned id = 1;
  for (const Function function : functions) {
    if (id < size && table[id] != nullptr && function != nullptr) *table[id] = function;
    ++id;
  }
}

void fill_all(const Callbacks& callbacks) {
  constexpr auto kNameCategory = Forms<name_category>::with_no_domain;
  fill(
      callbacks, Module::kCore,
      {erased(Forms<mark>::with_no_domain), FURROW_TEXT_FORMS(Forms<mark>::with_text),
       erased(Forms<start>::with_no_domain), FURROW_TEXT_FORMS(Forms<start>::with_text),
       erased(Forms<stop>::with_no_domain), erased(push), FURROW_TEXT_FORMS(push_text), erased(pop),
       FURROW_TEXT_FORMS(kNameCategory, uint32_t), FURROW_TEXT_FORMS(name_thread, uint32_t)});
  fill(callbacks, Module::kDomains,
       {erased(mark), erased(start), erased(stop), erased(push_in_domain), erased(pop_in_domain),
        erased(create_resource), /*destroy it*/ nullptr,
        FURROW_TEXT_FORMS(name_category, const Scope*, uint32_t),
        FURROW_TEXT_FORMS(register_string, const Scope*), FURROW_TEXT_FORMS(create_domain)});
  fill(callbacks, Module::kCuda,
       {FURROW_NAMING("nvtxNameCuDevice", int), FURROW_NAMING("nvtxNameCuContext", uintptr_t),
        FURROW_NAMING("nvtxNameCuStream", uintptr_t), FURROW_NAMING("nvtxNameCuEvent", uintptr_t)});
  fill(callbacks, Module::kCudaRuntime,
       {FURROW_NAMING("nvtxNameCudaDevice", int), FURROW_NAMING("nvtxNameCudaStream", uintptr_t),
        FURROW_NAMING("nvtxNameCudaEvent", uintptr_t)});
  fill(
      callbacks, Module::kOpenCl,
      {FURROW_NAMING("nvtxNameClDevice", uintptr_t), FURROW_NAMING("nvtxNameClContext", uintptr_t),
       FURROW_NAMING("nvtxNameClCommandQueue", uintptr_t),
       FURROW_NAMING("nvtxNameClMemObject", uintptr_t),
       FURROW_NAMING("nvtxNameClSampler", uintptr_t), FURROW_NAMING("nvtxNameClProgram", uintptr_t),
       FURROW_NAMING("nvtxNameClEvent", uintptr_t)});
  fill(callbacks, Module::kSync, {erased([](const Scope*, const void*) -> const void* {
         annotation::note_not_recorded("NVTX's user-defined synchronisation objects");
         return nullptr;
       })});
}

#undef FURROW_NAMING
#undef FURROW_TEXT_FORMS

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*get_table)(uint32_t id)) {
  constexpr uint32_t kVersion = 3;
  if (get_table == nullptr || !join()) return 0;
  const auto* callbacks = static_cast<const Callbacks*>(get_table(kCallbacksTable));
  if (callbacks == nullptr || callbacks->size < sizeof *callbacks) return 0;
  const auto* info = static_cast<const VersionInfo*>(get_table(kVersionTable));
  if (info != nullptr && info->size >= sizeof *info && info->set_injection_version != nullptr) {
    info->set_injection_version(kVersion);
  }
  fill_all(*callbacks);
  return 1;
}

}  // namespace furrow::nvtx
