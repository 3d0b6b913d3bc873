// Chains of calls whose stacks are known. As a library, it shows its caller the registers at the
// top of a chain. As a program, it writes a byte there and blocks in a read of its input.

#include <alloca.h>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifdef __clang__
#define FUNCTION extern "C" [[gnu::noinline, gnu::visibility("default")]] void
#else
#define FUNCTION extern "C" [[gnu::noipa, gnu::visibility("default")]] void
#endif

// It also keeps the call before it from being a tail call.
#define KEEP(pointer) asm volatile("" : : "r"(pointer) : "memory")

#define TOP()                                                   \
  if (visit != nullptr) {                                       \
    getcontext(&registers);                                     \
    visit(&registers);                                          \
  } else if (write(1, ".", 1) != 1 || read(0, &input, 1) < 0) { \
    _exit(1);                                                   \
  }                                                             \
  KEEP(0)

// A function that only calls another.
#define LINK(name, call) \
  FUNCTION name() {      \
    call;                \
    KEEP(0);             \
  }

namespace {

void (*visit)(const ucontext_t*);
ucontext_t registers;
char input;
char other_stack[1 << 20];
volatile size_t some_bytes = 4000;

}  // namespace

FUNCTION top() { TOP(); }
LINK(middle, top())
LINK(chain, middle())

FUNCTION jumps_away() { middle(); }
LINK(tail_call, jumps_away())

FUNCTION large_frame() {
  char array[2 << 20];
  KEEP(array);
  top();
  KEEP(array);
}
LINK(large, large_frame())

FUNCTION aligned_frame() {
  alignas(256) char array[512];
  KEEP(array);
  TOP();
  KEEP(array);
}
LINK(aligned, aligned_frame())

FUNCTION realigned_frame() {
  alignas(64) char array[64];
  void* more = alloca(some_bytes);
  KEEP(array);
  KEEP(more);
  TOP();
  KEEP(more);
}
LINK(realigned, realigned_frame())

FUNCTION recurse(int depth) {
  depth > 1 ? recurse(depth - 1) : top();
  KEEP(0);
}
LINK(deep, recurse(20'000))

// Its array holds the frames of an earlier call of it, by a longer way.
FUNCTION grows(size_t bytes) {
  void* array = alloca(bytes);
  KEEP(array);
  if (bytes == 1) return;
  TOP();
  KEEP(array);
}
FUNCTION earlier_inner() {
  char room[600];
  grows(1);
  KEEP(room);
}
FUNCTION earlier_outer() {
  char room[600];
  earlier_inner();
  KEEP(room);
}
LINK(stale, earlier_outer(); grows(some_bytes))
LINK(grown_large, grows(3 << 20))

// Its array holds the frames of its own earlier calls, some of them through pointers.
FUNCTION does_nothing() { KEEP(0); }
FUNCTION calls_pointer(void (*function)()) {
  char room[600];
  function();
  KEEP(room);
}
LINK(calls_another_pointer, calls_pointer(does_nothing))
FUNCTION grows_late() {
  calls_pointer(calls_another_pointer);
  void* array = alloca(some_bytes);
  KEEP(array);
  TOP();
  KEEP(array);
}
LINK(own_stale, calls_pointer(grows_late))

FUNCTION handler(int /*signal*/) {
  top();
  KEEP(0);
}
FUNCTION raises(int flags) {
  const stack_t other = {other_stack, 0, sizeof other_stack};
  stack_t old_stack;
  struct sigaction action{};
  struct sigaction old_action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaltstack(&other, &old_stack);
  sigaction(SIGUSR1, &action, &old_action);
  raise(SIGUSR1);
  sigaction(SIGUSR1, &old_action, nullptr);
  sigaltstack(&old_stack, nullptr);
}
LINK(signalled, raises(0))
LINK(signalled_elsewhere, raises(SA_ONSTACK))

FUNCTION in_context() {
  static ucontext_t here;
  static ucontext_t there;
  getcontext(&there);
  there.uc_stack = {other_stack, 0, sizeof other_stack};
  there.uc_link = &here;
  makecontext(&there, middle, 0);
  swapcontext(&here, &there);
}

FUNCTION in_thread() {
  pthread_t thread;
  const auto start = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<uintptr_t>(middle));
  pthread_create(&thread, nullptr, start, nullptr);
  pthread_join(thread, nullptr);
}

// The parent stays in vfork for as long as the child is at the top.
FUNCTION forks() {
  if (vfork() == 0) {  // NOLINT
    top();
    _exit(0);
  }
}
LINK(in_vfork, forks())

// Through the PLT, the loader's lazy binding and the vDSO.
FUNCTION library_calls() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  char letters[] = "unwind";
  qsort(letters, 6, 1, [](const void* a, const void* b) { return std::memcmp(a, b, 1); });
  realigned();
  stale();
}

FUNCTION set_visit(void (*function)(const ucontext_t*)) { visit = function; }

int main(int /*count*/, char** words) {
#define CASE(name) \
  if (std::strcmp(words[1], #name) == 0) name()
  CASE(chain);
  CASE(stale);
  CASE(own_stale);
  CASE(realigned);
  CASE(signalled_elsewhere);
  CASE(in_vfork);
  CASE(library_calls);
  KEEP(0);
}
