/* Each part uses some of OpenMP's constructs on four threads, and prints a result that depends on
 * no timing. With no argument it lists the parts. It is valid C++ too. */

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long total;
/* Or the compiler would know the bounds, and call less of the runtime. */
static volatile long thousand = 1000, zero = 0;

static void add(long amount) { __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED); }

#define PRAGMA(text) _Pragma(#text)

/* Alone in a region and combined with one, signed and unsigned, up and down. */
#define LOOPS(name, ...)                                         \
  static void name(void) {                                       \
    const size_t size = (size_t)thousand;                        \
    PRAGMA(omp parallel) {                                       \
      PRAGMA(omp for __VA_ARGS__)                                \
      for (long at = thousand; at > 0; at -= 3) add(at);         \
      PRAGMA(omp for __VA_ARGS__ nowait)                         \
      for (size_t at = size; at > 0; --at) add((long)at);        \
      PRAGMA(omp for __VA_ARGS__)                                \
      for (size_t at = 5; at < (size_t)zero; ++at) add(1000000); \
    }                                                            \
    PRAGMA(omp parallel for __VA_ARGS__)                         \
    for (int at = 0; at < 10; ++at) add(1);                      \
  }

LOOPS(static_loops, schedule(static, 7))
LOOPS(dynamic_loops, schedule(dynamic))
LOOPS(monotonic_loops, schedule(monotonic : dynamic, 5))
LOOPS(guided_loops, schedule(guided))
LOOPS(runtime_loops, schedule(runtime))
LOOPS(auto_loops, schedule(auto))

static void ordered(void) {
#pragma omp parallel for ordered schedule(dynamic)
  for (long at = 0; at < thousand / 100; ++at) {
#pragma omp ordered
    total = total * 10 + at;
  }
}

static void doacross(void) {
  long sums[100] = {0};
#pragma omp parallel for ordered(1) schedule(static, 1)
  for (int at = 1; at < 100; ++at) {
#pragma omp ordered depend(sink : at - 1)
    sums[at] = sums[at - 1] + at;
#pragma omp ordered depend(source)
  }
  add(sums[99]);
}

static void scan(void) {
  long sum = 0;
  long sums[1000];
#pragma omp parallel for reduction(inscan, + : sum)
  for (int at = 0; at < 1000; ++at) {
    sum += at;
#pragma omp scan inclusive(sum)
    sums[at] = sum;
  }
  add(sums[999]);
}

static void sections(void) {
#pragma omp parallel sections
  {
    add(1);
#pragma omp section
    add(10);
  }
  int last = 0;
#pragma omp parallel
#pragma omp sections lastprivate(conditional : last)
  {
    last = 100;
#pragma omp section
    if (zero != 0) last = 1000;
  }
  add(last);
}

static void single(void) {
#pragma omp parallel
  {
    int value = 0;
#pragma omp single copyprivate(value)
    value = 5;
    add(value);
#pragma omp single nowait
    add(100);
#pragma omp masked
    add(1000);
#pragma omp barrier
  }
#pragma omp single nowait
  add(10000);
}

static void mutexes(void) {
  long double wide = 0; /* too wide for an atomic instruction */
  long named = 0;
  long unnamed = 0;
  long locked = 0;
  omp_nest_lock_t lock;
  omp_init_nest_lock(&lock);
#pragma omp parallel
  for (int round = 0; round < 100; ++round) {
#pragma omp critical
    ++unnamed;
#pragma omp critical(named)
    ++named;
#ifndef __clang__ /* which would need libatomic */
#pragma omp atomic
    wide += 1;
#endif
    omp_set_nest_lock(&lock);
    locked += omp_test_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
  }
  omp_destroy_nest_lock(&lock);
  add(named + unnamed + locked + (wide == 0 ? 400 : (long)wide));
}

static long fibonacci(int index) {
  if (index < 2) return index;
  long first = 0;
  long second = 0;
#pragma omp task shared(first) final(index < 5)
  first = fibonacci(index - 1);
#pragma omp task shared(second) if (index % 2) mergeable priority(1)
  second = fibonacci(index - 2);
#pragma omp taskwait
  return first + second;
}

static void tasks(void) {
#pragma omp parallel
#pragma omp single
  add(fibonacci(12));
}

static void task_data(void) {
  struct __attribute__((aligned(256))) {
    long values[100];
  } block = {{0}};
#pragma omp parallel
#pragma omp single
  for (long round = 0; round < 10; ++round) {
    block.values[99] = round;
#pragma omp task firstprivate(block) if (round % 2)
    {
      volatile uintptr_t address = (uintptr_t)&block;
      (void)address;
#ifndef __clang__ /* whose runtime aligns less */
      add((long)(address % 256));
#endif
      add(block.values[99]);
    }
#pragma omp taskyield
  }
}

static void dependences(void) {
  long cell = 1;
  omp_depend_t object;
#pragma omp depobj(object) depend(inout : cell)
#pragma omp parallel
#pragma omp single
  {
    for (int round = 0; round < 5; ++round) {
#pragma omp task depend(depobj : object) shared(cell)
      cell *= 2;
#pragma omp task depend(in : cell) shared(cell) untied
      add(cell);
#pragma omp task depend(mutexinoutset : cell) shared(cell)
      cell += 1;
    }
#pragma omp taskwait depend(in : cell)
    add(cell);
  }
#pragma omp depobj(object) destroy
}

static void detach(void) {
  long values[2] = {1, 10};
#pragma omp parallel
#pragma omp single
  {
    omp_event_handle_t plain;
    omp_event_handle_t with_copy;
#ifdef __clang__ /* which does not give the task its own event */
#pragma omp task detach(plain)
    add(100);
#pragma omp task detach(with_copy) firstprivate(values)
    add(values[1]);
    omp_fulfill_event(plain);
    omp_fulfill_event(with_copy);
#else
#pragma omp task detach(plain)
    {
      add(100);
      omp_fulfill_event(plain);
    }
#pragma omp task detach(with_copy) firstprivate(values)
    {
      add(values[1]);
      omp_fulfill_event(with_copy);
    }
#endif
#pragma omp taskwait
  }
}

static void signed_taskloop(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(4)
  for (long at = thousand; at > 0; at -= 3) add(at);
}

static void unsigned_taskloop(void) {
  const size_t size = (size_t)thousand;
  const long weights[1] = {1};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(100) firstprivate(weights) nogroup
  for (size_t at = size; at > 0; --at) add((long)at * weights[0]);
}

static void empty_taskloop(void) {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop
  for (int at = 5; at < (int)zero; ++at) add(1);
}

static void task_reductions(void) {
  long sum = 0;
#pragma omp parallel reduction(task, + : sum)
#pragma omp task in_reduction(+ : sum)
  sum += 1;
#pragma omp parallel
  {
#pragma omp for reduction(task, + : sum) schedule(dynamic)
    for (int at = 0; at < 10; ++at) {
#pragma omp task in_reduction(+ : sum)
      sum += 10;
    }
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum)
      for (int at = 0; at < 10; ++at) sum += 100;
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp task in_reduction(+ : sum)
      sum += 10000;
    }
  }
  add(sum);
}

static void cancellation(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (long at = 0; at < thousand; ++at) {
#pragma omp cancel for
      add(1);
    }
  }
#pragma omp parallel
  {
#pragma omp single
#pragma omp taskgroup
    {
      int gate = 0;
#pragma omp task depend(out : gate)
      {
#pragma omp cancel taskgroup
      }
#pragma omp task depend(in : gate)
      add(10 + gate);
    }
  }
#pragma omp parallel
  {
#pragma omp cancel parallel
    add(100);
  }
}

static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp parallel
  add(omp_get_level() * 100 + omp_get_ancestor_thread_num(1));
}

static void teams(void) {
  int members = 0;
#pragma omp teams num_teams(8) reduction(+ : members)
  ++members;
#ifdef __clang__ /* whose runtime makes no more teams than there are CPUs */
  members = members > 0 ? 8 : 0;
#endif
  add(members);
#pragma omp teams distribute parallel for num_teams(2)
  for (int at = 0; at < 10; ++at) add(10);
}

static void target(void) {
  long sum = 0;
#pragma omp target data map(tofrom : sum)
  {
#pragma omp target parallel for reduction(+ : sum) map(tofrom : sum) num_threads(2)
    for (int at = 0; at < 10; ++at) sum += at;
#pragma omp target update from(sum)
  }
#pragma omp target enter data map(to : sum)
#pragma omp target exit data map(from : sum)
  add(sum);
}

static void exit_inside(void) {
#pragma omp parallel
#pragma omp masked
  _Exit(3);
}

#ifndef MORE_PARTS
#define MORE_PARTS(X)
#endif
// clang-format off
#define PARTS(X)                                                                                 \
  X(static_loops) X(dynamic_loops) X(monotonic_loops) X(guided_loops) X(runtime_loops)           \
  X(auto_loops) X(ordered) X(doacross) X(scan) X(sections) X(single) X(mutexes) X(tasks)         \
  X(task_data) X(dependences) X(detach) X(signed_taskloop) X(unsigned_taskloop)                  \
  X(empty_taskloop) X(task_reductions) X(cancellation) X(nested) X(teams) X(target)              \
  X(exit_inside) MORE_PARTS(X)
// clang-format on

#define RUN_OR_LIST(part)               \
  if (argc == 1) {                      \
    puts(#part);                        \
  } else if (!strcmp(argv[1], #part)) { \
    part();                             \
    printf("%ld\n", total);             \
  }

int main(int argc, char** argv) {
  PARTS(RUN_OR_LIST)
  return 0;
}
