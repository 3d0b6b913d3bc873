#include "inprocess/sources/libgomp/attach.h"

#include <array>
#include <utility>

#include "inprocess/sources/libgomp/entry_points.h"
#include "inprocess/sources/libgomp/tool.h"
#include "inprocess/support/interposer.h"
#include "inprocess/support/system.h"

namespace furrow::libgomp {
namespace {

// Each Python wheel that uses OpenMP may bring one.
constexpr size_t kMostCopies = 12;

#define FURROW_GOMP_INDEX(name, ...) k_##name,
enum EntryPoint : uint8_t { FURROW_GOMP_ENTRY_POINTS(FURROW_GOMP_INDEX) kEntryPoints };
#undef FURROW_GOMP_INDEX

constexpr std::string_view kMarkerSymbol = "GOMP_barrier";

struct Copy {
  Runtime runtime;
  std::array<void*, kEntryPoints> originals;
};
FURROW_SPARSE constinit std::array<Copy, kMostCopies> copies{};

// What a thunk knows, in one register.
struct Origin {
  uint8_t copy;
  EntryPoint entry_point;
  uint16_t variant;
};

// What the symbols of one copy lead to. It only says where the call came in, and can mostly jump
// to the wrapper. Frames count, since a return after libgomp's system calls is mispredicted.
template <auto kWrapper>
struct Thunk;

template <typename Result, typename... Args, Result (*kWrapper)(const Call&, Args...)>
struct Thunk<kWrapper> {
  [[gnu::noinline, gnu::flatten]] static Result wrap(Args... args, Origin origin,
                                                     const void* return_address) {
    const Copy& copy = copies[origin.copy];
    return kWrapper(
        {&copy.runtime, copy.originals[origin.entry_point], return_address, origin.variant},
        args...);
  }

  template <size_t kCopy, EntryPoint kEntryPoint, unsigned kVariant>
  static Result enter(Args... args) {
    return wrap(args..., {kCopy, kEntryPoint, kVariant}, __builtin_return_address(0));
  }
};

template <>
struct Thunk<&wrappers::wait_for_sink> {
  template <size_t kCopy, EntryPoint kEntryPoint, unsigned kVariant>
  static void enter(uint64_t first, ...) {  // NOLINT(cert-dcl50-cpp): libgomp's is variadic
    const Copy& copy = copies[kCopy];
    va_list rest;
    va_start(rest, first);
    wrappers::wait_for_sink(
        {&copy.runtime, copy.originals[kEntryPoint], __builtin_return_address(0), kVariant}, first,
        rest);
    va_end(rest);
  }
};

// Code and not a table, whose pointers the loader would have to relocate in every traced process.
template <size_t kCopy>
void* thunk_of(size_t entry_point) {
#define FURROW_GOMP_THUNK(name, wrapper, variant) \
  case k_##name:                                  \
    return reinterpret_cast<void*>(&Thunk<&wrappers::wrapper>::enter<kCopy, k_##name, variant>);
  switch (entry_point) {
    FURROW_GOMP_ENTRY_POINTS(FURROW_GOMP_THUNK)
    default: return nullptr;
  }
#undef FURROW_GOMP_THUNK
}

std::array<void*, kMostCopies> thunks_of(size_t entry_point) {
  return [&]<size_t... kCopies>(std::index_sequence<kCopies...>) {
    return std::array{thunk_of<kCopies>(entry_point)...};
  }(std::make_index_sequence<kMostCopies>());
}

void take_over(const LoadedObject& library, const LoadedObjects& loaded, const Host& host) {
  if (library.path().empty())
    return host.report_untraced(library, "has libgomp built in; link it to the shared library");
  const size_t index = unused_copy(kMarkerSymbol, thunks_of(k_GOMP_barrier), loaded);
  if (index == kMostCopies)
    return host.report_untraced(library, "is one copy of libgomp too many in its process");

  Copy& copy = copies[index];
#define FURROW_GOMP_QUERY(name, type) \
  copy.runtime.name = reinterpret_cast<decltype(Runtime::name)>(library.function(#name));
  FURROW_GOMP_QUERIES(FURROW_GOMP_QUERY)
#undef FURROW_GOMP_QUERY

#define FURROW_GOMP_NAME(name, ...) #name "\0"
  const char* name = FURROW_GOMP_ENTRY_POINTS(FURROW_GOMP_NAME);
#undef FURROW_GOMP_NAME
  std::array<Hook, kEntryPoints> hooks;
  for (size_t at = 0; at < hooks.size(); name += hooks[at++].name.size() + 1)
    hooks[at] = {name, thunks_of(at)[index], &copy.originals[at]};

  find_tool = host.find_tool;
  if (!interpose(library, hooks, loaded))
    host.report_untraced(library, "this system forbids redirecting");
}

}  // namespace

bool is_libgomp(const LoadedObject& object) {
  // Other tracers define the first, and runtimes with OMPT of their own all three.
  return object.find(kMarkerSymbol) != nullptr && object.find("omp_get_max_threads") != nullptr &&
         object.find("__kmpc_fork_call") == nullptr;
}

void attach(const LoadedObjects& loaded, const Host& host) {
  for (const LoadedObject& object : loaded.fresh()) {
    if (is_libgomp(object) && !is_interposed(object, kMarkerSymbol))
      take_over(object, loaded, host);
  }
}

}  // namespace furrow::libgomp
