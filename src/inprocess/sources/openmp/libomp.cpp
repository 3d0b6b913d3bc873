#include <algorithm>
#include <array>
#include <utility>

#include "inprocess/recorder/session.h"
#include "inprocess/sources/libgomp/doacross.h"
#include "inprocess/sources/openmp/tool.h"
#include "inprocess/support/interposer.h"

namespace furrow::openmp {
namespace {

using Word = uintptr_t;

// clang-format off
#define FURROW_LIBOMP_NESTS(X, loop)                  \
  X(GOMP_##loop##_doacross_static_start, start_nest)  \
  X(GOMP_##loop##_doacross_dynamic_start, start_nest) \
  X(GOMP_##loop##_doacross_guided_start, start_nest)  \
  X(GOMP_##loop##_doacross_runtime_start, start_nest) \
  X(GOMP_##loop##_doacross_start, start_scheduled_nest)

#define FURROW_LIBOMP_HOOKS(X)                   \
  X(__kmpc_for_static_init_4, start_static_loop) \
  X(__kmpc_for_static_init_4u, start_static_loop) \
  X(__kmpc_for_static_init_8, start_static_loop) \
  X(__kmpc_for_static_init_8u, start_static_loop) \
  X(__kmpc_taskloop, taskloop)                   \
  X(__kmpc_taskloop_5, taskloop)                 \
  X(__kmpc_doacross_wait, wait_for_sink)         \
  FURROW_LIBOMP_NESTS(X, loop)                   \
  FURROW_LIBOMP_NESTS(X, loop_ull)               \
  X(GOMP_doacross_wait, wait_for_gccs_sink)      \
  X(GOMP_doacross_ull_wait, wait_for_gccs_sink)  \
  X(omp_pause_resource, pause_resource)          \
  X(omp_pause_resource_all, pause_resource)
// clang-format on

#define FURROW_LIBOMP_ORIGINAL(name, wrapper) constinit void* original##name = nullptr;
FURROW_LIBOMP_HOOKS(FURROW_LIBOMP_ORIGINAL)
#undef FURROW_LIBOMP_ORIGINAL

template <typename... Args>
Word call_original(void* original, Args... args) {
  return reinterpret_cast<Word (*)(Args...)>(original)(args...);
}

// ident_t
struct Location {
  int32_t reserved;
  uint32_t flags;
  std::array<int32_t, 2> more_reserved;
  const char* source;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Location mended_location{};
[[gnu::tls_model("initial-exec")]] constinit thread_local const void* taskloop_site = nullptr;

// Flang does not say that its loops are loops. With a tool, libomp prints a warning about that. The
// compiler makes the last call a jump, so libomp still sees the program's return address.
template <void*& kOriginal>
Word start_static_loop(Location* location, Word thread, Word schedule, Word last, Word lower,
                       Word upper, Word stride, Word step, Word chunk) {
  constexpr uint32_t kLoop = 0x200;
  constexpr uint32_t kLoopSectionsOrDistribute = 0xe00;
  if (location != nullptr && (location->flags & kLoopSectionsOrDistribute) == 0) {
    location = &(mended_location = *location);
    location->flags |= kLoop;
  }
  return call_original(kOriginal, location, thread, schedule, last, lower, upper, stride, step,
                       chunk);
}

// The older of the two has one parameter less.
template <void*& kOriginal>
void taskloop(Word location, Word thread, Word task, Word condition, Word lower, Word upper,
              Word step, Word no_group, Word schedule, Word grain, Word eleventh, Word twelfth) {
  const void* outer = std::exchange(taskloop_site, __builtin_return_address(0));
  call_original(kOriginal, location, thread, task, condition, lower, upper, step, no_group,
                schedule, grain, eleventh, twelfth);
  taskloop_site = outer;
}

// OMPT tells of the dependence at `ordered depend(sink)`, but not of the wait for it.
template <void*& kOriginal>
void wait_for_sink(Word location, Word thread, Word indices) {
  begin_sink_wait(__builtin_return_address(0));
  call_original(kOriginal, location, thread, indices);
  end_sink_wait();
}

constinit void* get_level = nullptr;

// How many loops the nest has that this thread is in. Its body may have a region with another.
class NestDepths {
 public:
  [[nodiscard]] uint16_t get() const { return depths_[level()]; }
  // The last levels share their largest, since a surplus of indices is not looked at.
  void set(unsigned depth) {
    const size_t at = level();
    depths_[at] = std::max<uint16_t>(static_cast<uint16_t>(depth), at == kLast ? depths_[at] : 0);
  }

 private:
  static constexpr size_t kLast = 7;
  static size_t level() {
    return std::min<size_t>(static_cast<unsigned>(call_original(get_level)), kLast);
  }

  std::array<uint16_t, kLast + 1> depths_{};
};
[[gnu::tls_model("initial-exec")]] constinit thread_local NestDepths nest_depths;

// These end with a jump too. The runtime schedule has one parameter less.
template <void*& kOriginal>
Word start_nest(unsigned depth, Word counts, Word third, Word fourth, Word fifth) {
  nest_depths.set(depth);
  return call_original(kOriginal, depth, counts, third, fourth, fifth);
}

template <void*& kOriginal>
Word start_scheduled_nest(unsigned depth, Word counts, Word schedule, Word chunk, Word from,
                          Word to, Word reductions, Word memory) {
  nest_depths.set(depth);
  return call_original(kOriginal, depth, counts, schedule, chunk, from, to, reductions, memory);
}

template <void*& kOriginal>
void wait_for_gccs_sink(Word first, ...) {  // NOLINT(cert-dcl50-cpp): the original is variadic
  va_list rest;
  va_start(rest, first);
  begin_sink_wait(__builtin_return_address(0));
  libgomp::forward_indices(kOriginal, nest_depths.get(), first, rest);
  end_sink_wait();
  va_end(rest);
}

// libomp ends its tool at a hard pause, and starts none when it goes on.
template <void*& kOriginal>
int pause_resource(int kind, int device) {
  constexpr int kHard = 2;
  const auto failure = static_cast<int>(call_original(kOriginal, kind, device));
  if (kind == kHard && failure == 0) {
    recorder::session::remark(Notice::kNotFollowed,
                              {"any OpenMP after omp_pause_hard, of which LLVM's runtime tells no "
                               "tool; use omp_pause_soft to record it"});
  }
  return failure;
}

}  // namespace

void interpose_libomp(const LoadedObject& runtime, const LoadedObjects& loaded) {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FURROW_LIBOMP_HOOK(name, wrapper) \
  Hook{#name, reinterpret_cast<void*>(wrapper<original##name>), &original##name},
  // NOLINTEND(bugprone-macro-parentheses)
  const std::array hooks = {FURROW_LIBOMP_HOOKS(FURROW_LIBOMP_HOOK)};
#undef FURROW_LIBOMP_HOOK
  // One copy is enough, since by default a second stops the program.
  if (unused_copy(hooks[0].name, {&hooks[0].wrapper, 1}, loaded) != 0) return;
  get_level = runtime.function("omp_get_level");
  static_cast<void>(interpose(runtime, hooks, loaded));
}

const void* site_of_taskloop() { return taskloop_site; }

}  // namespace furrow::openmp
