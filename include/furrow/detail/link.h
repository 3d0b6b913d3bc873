/* What the native back end of furrow/instrumentation.h shares with the recorder. Not for direct
   use.

   Compiled programs depend on these layouts, so they never change. A recorder whose own layout
   differs gives a gate that is never FURROW_GATE_OPEN, and then gets every event through `calls`.
 */
#ifndef FURROW_DETAIL_LINK_H
#define FURROW_DETAIL_LINK_H

#include <stddef.h>
#include <stdint.h>

#define FURROW_CONNECT_NAME "furrow_connect_1"
#define FURROW_GATE_OPEN 1U
#define FURROW_LITERAL_BITS 10
#define FURROW_LITERALS (1 << FURROW_LITERAL_BITS)
#define FURROW_TIME_SHIFT 16

/* The writing end of a thread's ring. */
struct furrow_lane {
  uint64_t head;
  uint64_t limit;
  uint64_t mask;
  uint64_t* words;
  uint64_t* published_head;
};

/* A name in read-only memory that the thread has sent. */
struct furrow_literal {
  uintptr_t key; /* its address plus the link's salt */
  uint64_t tag;
};

struct furrow_link;

struct furrow_calls {
  void (*begin)(const struct furrow_link* link, const char* name);
  void (*end)(void);
  void (*mark)(const char* name);
  void (*counter)(const char* name, double value);
};

/* Each program and each library has one. The recorder fills it in, and `gate` last. */
struct furrow_link {
  const uint32_t* gate;     /* null: nobody listens */
  uintptr_t salt;           /* tells this module from an earlier one at the same address */
  intptr_t lane_offset;     /* from the thread pointer to the pointer to the thread's lane */
  intptr_t level_offset;    /* from the thread pointer to its count of open ranges */
  intptr_t literals_offset; /* from a lane to its literals */
  struct furrow_lane* busy; /* stands in for a lane while it is written to */
  uint64_t end_tag;
  const struct furrow_calls* calls;
  uintptr_t read_only_begin;
  uintptr_t read_only_end;
  uint32_t shut_gate; /* the gate until then */
};

/* Returns null if there is no recording. */
typedef const struct furrow_calls* furrow_connect(struct furrow_link* link);

static inline size_t furrow_literal_place(uintptr_t key) {
  return (key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - FURROW_LITERAL_BITS);
}

/* Volatile, since a coroutine may go on in another thread. */
static inline char* furrow_thread_pointer(void) {
  char* pointer;
#if defined(__x86_64__)
  __asm__ volatile("{movq %%fs:0, %0|mov %0, qword ptr fs:[0]}" : "=r"(pointer));
#elif defined(__aarch64__)
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
#else
#error "FURROW_USE_NATIVE needs x86-64 or AArch64"
#endif
  return pointer;
}

#endif
