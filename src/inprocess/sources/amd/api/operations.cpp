// All the code that is made for each operation or signature. It is kept thin, since there are over
// 700 operations.
#include "inprocess/sources/amd/api/operations.h"

#include <rocprofiler-sdk/rccl.h>
#include <rocprofiler-sdk/rocdecode.h>

#include <utility>

#include "generated/api_tables.h"
#include "inprocess/sources/amd/api/call.h"
#include "inprocess/sources/amd/api/redirect.h"

namespace furrow::amd {
namespace {

template <typename Prototype>
struct Thunks;

template <typename Result, typename... Args>
struct Thunks<Result(Args...)> {
  static constexpr bool kHasResult = !std::is_void_v<Result>;

  template <Table kTable, size_t kId>
  static Result wrapper(Args... args) {
    const void* const addresses[] = {static_cast<const void*>(&args)..., nullptr};
    std::conditional_t<kHasResult, Result, int> result;
    trace_call(kTable, kId, addresses, static_cast<void*>(&result));
    return static_cast<Result>(result);
  }

  template <Table kTable, size_t kId>
  static Result trampoline(Args... args) {
    return reinterpret_cast<Result (*)(Args...)>(destination_of(kTable, kId))(args...);
  }

  template <typename Positions>
  struct Invoker;

  template <size_t... kAt>
  struct Invoker<std::index_sequence<kAt...>> {
    static void invoke(Function function, [[maybe_unused]] const void* const* args,
                       [[maybe_unused]] void* result) {
      const auto typed = reinterpret_cast<Result (*)(Args...)>(function);
      if constexpr (kHasResult) {
        *static_cast<Result*>(result) = typed(*static_cast<const Args*>(args[kAt])...);
      } else {
        typed(*static_cast<const Args*>(args[kAt])...);
      }
    }
  };

  static constexpr const ValueType* kParameters[] = {&kValueType<Args>..., nullptr};
  static constexpr Signature kSignature = {
      {kParameters, sizeof...(Args)},
      kHasResult ? &kValueType<std::conditional_t<kHasResult, Result, int>> : nullptr,
      Invoker<std::index_sequence_for<Args...>>::invoke};
};

}  // namespace

std::span<const Operation> operations_in(Table table) {
#define FURROW_THUNK(which, id, prototype) \
  reinterpret_cast<Function>(&Thunks<prototype>::which<kTable, id>)
#define FURROW_ROW(id, name, parameters, prototype, trampoline, ...)                             \
  {#name,      parameters, &Thunks<prototype>::kSignature, FURROW_THUNK(wrapper, id, prototype), \
   trampoline, __VA_ARGS__},
#define FURROW_IN_TABLE(id, name, parameters, prototype, ...) \
  FURROW_ROW(id, name, parameters, prototype, nullptr, __VA_ARGS__)
#define FURROW_ALSO_BY_NAME(id, name, parameters, prototype, ...) \
  FURROW_ROW(id, name, parameters, prototype, FURROW_THUNK(trampoline, id, prototype), __VA_ARGS__)
#define FURROW_CASE(which, api, row)                                         \
  case Table::which: {                                                       \
    constexpr Table kTable = Table::which;                                   \
    static const Operation kOperations[] = {FURROW_##api##_PROTOTYPES(row)}; \
    return kOperations;                                                      \
  }

  switch (table) {
    FURROW_CASE(kHsaCore, HSA_CORE, FURROW_IN_TABLE)
    FURROW_CASE(kHsaAmdExt, HSA_AMD_EXT, FURROW_IN_TABLE)
    FURROW_CASE(kHsaImageExt, HSA_IMAGE_EXT, FURROW_IN_TABLE)
    FURROW_CASE(kHsaFinalizeExt, HSA_FINALIZE_EXT, FURROW_IN_TABLE)
    FURROW_CASE(kHipRuntime, HIP_RUNTIME, FURROW_ALSO_BY_NAME)
    FURROW_CASE(kHipCompiler, HIP_COMPILER, FURROW_ALSO_BY_NAME)
    FURROW_CASE(kRccl, RCCL, FURROW_ALSO_BY_NAME)
    FURROW_CASE(kRocDecode, ROCDECODE, FURROW_IN_TABLE)
  }
  return {};
}

}  // namespace furrow::amd
