#include "inprocess/support/interposer.h"

#include <algorithm>

namespace furrow {
namespace {

using Import = LoadedObject::Import;

// Null unless the import's name is one that `interpose` has redirected.
const Hook* hook_for(const Import& import, const LoadedObject& library,
                     std::span<const Hook> hooks) {
  void* const target = library.function(import.name);
  if (target == nullptr || library.contains(target)) return nullptr;
  const auto hook = std::ranges::find(hooks, target, &Hook::wrapper);
  return hook != hooks.end() ? &*hook : nullptr;
}

bool redirect_symbols(const LoadedObject& library, std::span<const Hook> hooks) {
  for (const Hook& hook : hooks) *hook.original = nullptr;
  for (const Hook& hook : hooks) {
    const ElfW(Sym)* symbol = library.find(hook.name);
    void* const function = symbol != nullptr ? library.function_of(*symbol) : nullptr;
    // A wrapper has one original, so a second name is taken only if it is a true alias.
    if (function == nullptr || (*hook.original != nullptr && *hook.original != function)) continue;
    *hook.original = function;
    if (!library.redefine(*symbol, hook.wrapper)) return false;
  }
  return true;
}

bool redirect_bound_calls(const LoadedObject& caller, const LoadedObject& library,
                          std::span<const Hook> hooks) {
  bool is_done = true;
  caller.for_each_import([&](const Import& import) {
    if (!library.contains(*import.slot)) return;
    const Hook* hook = hook_for(import, library, hooks);
    // It may be bound to an older version of the function.
    if (hook != nullptr && *import.slot == *hook->original)
      is_done &= caller.rebind(import, hook->wrapper);
  });
  return is_done;
}

}  // namespace

bool is_interposed(const LoadedObject& library, std::string_view name) {
  const void* target = library.function(name);
  return target != nullptr && !library.contains(target);
}

bool interpose(const LoadedObject& library, std::span<const Hook> hooks,
               const LoadedObjects& loaded) {
  bool is_done = redirect_symbols(library, hooks) && bypass(library, library, hooks, loaded);
  for (const LoadedObject& caller : loaded.fresh()) {
    if (&caller != &library) is_done &= redirect_bound_calls(caller, library, hooks);
  }
  return is_done;
}

bool bypass(const LoadedObject& caller, const LoadedObject& library, std::span<const Hook> hooks,
            const LoadedObjects& loaded) {
  bool is_done = true;
  caller.for_each_import([&](const Import& import) {
    const Hook* hook = hook_for(import, library, hooks);
    if (hook == nullptr) return;
    // What was loaded along with the library, and after it, is searched after it.
    const auto is_rival = [&](const LoadedObject& other) {
      return &other != &library && (&other < &library || &other < loaded.fresh().data()) &&
             other.find(import.name) != nullptr;
    };
    // A call that is bound lazily leads into the caller until it is first made.
    const bool is_ours =
        *import.slot == hook->wrapper ||
        (caller.contains(*import.slot) && !std::ranges::any_of(loaded.all(), is_rival));
    if (is_ours) is_done &= caller.rebind(import, *hook->original);
  });
  return is_done;
}

size_t unused_copy(std::string_view name, std::span<void* const> wrappers,
                   const LoadedObjects& loaded) {
  const auto is_unused = [&](const void* wrapper) {
    return std::ranges::none_of(
        loaded.all(), [&](const LoadedObject& each) { return each.function(name) == wrapper; });
  };
  return static_cast<size_t>(std::ranges::find_if(wrappers, is_unused) - wrappers.begin());
}

}  // namespace furrow
