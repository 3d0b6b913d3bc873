// The wrappers of a `table calls` (docs/api-tables.md). Each records its function's call as a
// range, with the arguments and the result, and passes it on.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <type_traits>

#include "common/model/recorder_link.h"
#include "inprocess/support/interposer.h"

namespace furrow::recorder {

// It stays all zeros until its library is found. A table that was ready from the start would be
// relocated in every traced process.
template <typename Dispatch>
struct WrapperTable {
  static constexpr size_t kSlots = sizeof(Dispatch) / sizeof(void*);

  struct Function {
    CallSpec call = kBlankCall;
  };

  [[nodiscard]] std::span<const Hook> hooks() const { return {all_hooks.data(), hook_count}; }

  [[gnu::noinline]] void add(size_t slot, void* wrapper, const char* name, const char* args,
                             uint8_t arg_count, char result_type, Role role, Detail detail) {
    functions[slot].call = {domain, arg_count, result_type, name, args, role, detail};
    wrappers[slot] = wrapper;
    all_hooks[hook_count++] = {name, wrapper, reinterpret_cast<void**>(originals) + slot};
  }

  const RecorderLink* link;
  Domain domain;
  Dispatch* originals;  // where the hooks put the library's functions
  Dispatch next;        // where the wrappers pass calls on to
  std::array<void*, kSlots> wrappers;
  std::array<Function, kSlots> functions;
  std::array<Hook, kSlots> all_hooks;
  size_t hook_count;
};

// Lives as long as a call. A source whose calls start work on a device gives them ids with its own.
struct NoCorrelation {
  static uint64_t id() { return 0; }
};

template <typename Type>
uint64_t as_argument(Type value) {
  if constexpr (std::is_pointer_v<Type>) {
    return reinterpret_cast<uintptr_t>(value);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return std::bit_cast<uint64_t>(double{value});
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <auto& kTable, typename Correlation, typename Function>
struct Wrapper;

template <auto& kTable, typename Correlation, typename Result, typename... Args>
struct Wrapper<kTable, Correlation, Result (*)(Args...)> {
  // Shared by the functions of one signature, which keeps the library small.
  [[gnu::noinline]] static Result record(Args... args, Result (*function)(Args...),
                                         const CallSpec& call) {
    const std::array<uint64_t, sizeof...(Args)> words = {as_argument(args)...};
    const Correlation correlation;
    kTable.link->begin_call(call, correlation.id(), words.data());
    if constexpr (std::is_void_v<Result>) {
      function(args...);
      kTable.link->end_call(call, 0);
    } else {
      Result result = function(args...);
      kTable.link->end_call(call, as_argument(result));
      return result;
    }
  }

  template <size_t kSlot, auto kMember>
  static Result of(Args... args) {
    return record(args..., kTable.next.*kMember, kTable.functions[kSlot].call);
  }
};

// As a table spells it. A name that is not in kDomains does not compile.
consteval Domain domain_named(std::string_view name) {
  size_t index = 0;
  while (kDomains.at(index).name != name) ++index;
  return static_cast<Domain>(index);
}

}  // namespace furrow::recorder
