/* The native back end of furrow/instrumentation.h. It looks for the recorder at load. From then
   on a range with a literal name is written to the thread's ring right here. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "link.h"

/* ThreadSanitizer cannot see a lane pass from a thread that has ended to a new one. */
#if defined(__SANITIZE_THREAD__)
#define FURROW_NO_INLINE_WRITES
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FURROW_NO_INLINE_WRITES
#endif
#endif

#define FURROW_LIKELY(condition) __builtin_expect(!!(condition), 1)

#ifdef __cplusplus
extern "C" {
#endif
extern struct furrow_link furrow_link_1;
__attribute__((weak, visibility("hidden"))) struct furrow_link furrow_link_1 = {
    &furrow_link_1.shut_gate, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
#ifdef __cplusplus
}
#endif

/* Null if nobody listens. */
FURROW_INLINE const uint32_t* furrow_gate(void) {
  return __atomic_load_n(&furrow_link_1.gate, __ATOMIC_ACQUIRE);
}

/* Through dlsym, since a linker may settle a weak symbol as null for good. */
__attribute__((noinline, cold, unused)) static const struct furrow_calls* furrow_look(void) {
  const int error = errno;
  void* const found = dlsym(0 /* RTLD_DEFAULT */, FURROW_CONNECT_NAME);
  const struct furrow_calls* calls = 0;
  if (found) {
    furrow_connect* connect_link;
    memcpy(&connect_link, &found, sizeof connect_link);
    calls = connect_link(&furrow_link_1);
  } else {
    dlerror();
  }
  if (!calls) __atomic_store_n(&furrow_link_1.gate, 0, __ATOMIC_RELAXED);
  errno = error;
  return calls;
}

FURROW_INLINE const struct furrow_calls* furrow_recorder(void) {
  const struct furrow_calls* calls = __atomic_load_n(&furrow_link_1.calls, __ATOMIC_ACQUIRE);
  return calls ? calls : furrow_look();
}

/* Later, dlsym could clear a message that the program is about to get from dlerror. Calls from
   earlier constructors look by themselves. */
__attribute__((constructor)) static void furrow_look_at_load(void) {
  if (furrow_gate()) furrow_recorder();
}

__attribute__((noinline, unused)) static void furrow_begin_slowly(const char* name) {
  const struct furrow_calls* calls = furrow_recorder();
  if (calls) calls->begin(&furrow_link_1, name);
}

__attribute__((noinline, unused)) static void furrow_end_slowly(void) {
  const struct furrow_calls* calls = furrow_recorder();
  if (calls) calls->end();
}

FURROW_INLINE uint64_t furrow_ticks(void) {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

FURROW_INLINE void* furrow_at(void* base, intptr_t offset) { return (char*)base + offset; }

/* Begins a range, or ends one. Does all or nothing, and says which. */
FURROW_INLINE int furrow_write(int is_begin, const char* name) {
  char* const thread = furrow_thread_pointer();
  int* const level = (int*)furrow_at(thread, furrow_link_1.level_offset);
  struct furrow_lane** const place =
      (struct furrow_lane**)furrow_at(thread, furrow_link_1.lane_offset);
  struct furrow_lane* const lane = *place;
  uint64_t tag, head;
  int is_possible;

  *place = furrow_link_1.busy; /* for a signal handler to find */
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  if (is_begin) {
    const uintptr_t key = (uintptr_t)name + furrow_link_1.salt;
    const struct furrow_literal* literal =
        (const struct furrow_literal*)furrow_at(lane, furrow_link_1.literals_offset) +
        furrow_literal_place(key);
    is_possible = literal->key == key;
    tag = literal->tag;
  } else {
    is_possible = *level > 0;
    tag = furrow_link_1.end_tag;
  }
  head = lane->head;
  is_possible = is_possible && head < lane->limit;
  if (FURROW_LIKELY(is_possible)) {
    *level += is_begin ? 1 : -1;
    lane->head = head + 1;
    lane->words[head & lane->mask] = furrow_ticks() << FURROW_TIME_SHIFT | tag;
    __atomic_store_n(lane->published_head, head + 1, __ATOMIC_RELEASE);
  }
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  *place = lane;
  return is_possible;
}

FURROW_INLINE int furrow_is_open(const uint32_t* gate) {
#ifdef FURROW_NO_INLINE_WRITES
  (void)gate;
  return 0;
#else
  return __atomic_load_n(gate, __ATOMIC_RELAXED) == FURROW_GATE_OPEN;
#endif
}

FURROW_INLINE void furrow_begin(const char* name, int id, int is_sub_range) {
  const uint32_t* const gate = furrow_gate();
  (void)id;
  (void)is_sub_range;
  if (FURROW_LIKELY(!gate)) return;
  if (!FURROW_LIKELY(furrow_is_open(gate) && furrow_write(1, name))) furrow_begin_slowly(name);
}

FURROW_INLINE void furrow_end(void) {
  const uint32_t* const gate = furrow_gate();
  if (FURROW_LIKELY(!gate)) return;
  if (!FURROW_LIKELY(furrow_is_open(gate) && furrow_write(0, 0))) furrow_end_slowly();
}

FURROW_INLINE void furrow_mark(const char* name) {
  const struct furrow_calls* calls = furrow_gate() ? furrow_recorder() : 0;
  if (calls) calls->mark(name);
}

FURROW_INLINE void furrow_counter(const char* name, double value) {
  const struct furrow_calls* calls = furrow_gate() ? furrow_recorder() : 0;
  if (calls) calls->counter(name, value);
}
