/* Runs the OpenMP constructs that its argument names, on two threads, and prints a result. */

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int result;

static void add(int amount) { __atomic_fetch_add(&result, amount, __ATOMIC_RELAXED); }

static void worksharing(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for schedule(dynamic)
    for (int at = 0; at < 100; ++at) add(at);
#pragma omp single
    add(1);
#pragma omp masked
    add(1);
  }
}

static void barriers(void) {
#pragma omp parallel num_threads(2)
  for (int round = 0; round < 5; ++round) {
    add(1);
#pragma omp barrier
  }
}

static void tasks(void) {
  int cell = 0;
  int released = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    /* The first task lasts until the second exists, so that the second must wait for it. */
#pragma omp task depend(out : cell) shared(cell, released)
    for (cell = 1; !__atomic_load_n(&released, __ATOMIC_ACQUIRE);) usleep(100);
#pragma omp task depend(in : cell) shared(cell)
    add(cell);
    __atomic_store_n(&released, 1, __ATOMIC_RELEASE);
    for (int at = 0; at < 20; ++at) {
#pragma omp task
      add(1);
    }
#pragma omp taskwait
  }
}

static void locks(void) {
  omp_lock_t first;
  omp_nest_lock_t second;
  omp_init_lock(&first);
  omp_init_nest_lock(&second);
#pragma omp parallel num_threads(2)
  for (int round = 0; round < 5; ++round) {
    omp_set_lock(&first);
    omp_set_nest_lock(&second);
    omp_set_nest_lock(&second);
    add(!omp_test_lock(&first));
    omp_unset_lock(&first);
    omp_unset_nest_lock(&second);
    omp_unset_nest_lock(&second);
  }
  omp_destroy_lock(&first);
  omp_destroy_nest_lock(&second);
}

static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    add(1);
#pragma omp parallel num_threads(2)
    add(10);
  }
}

static void serial_gap(void) {
  for (int round = 0; round < 2; ++round) {
#pragma omp parallel num_threads(2)
    add(1);
    usleep(50000);
  }
  raise(SIGKILL);
}

static void killed_inside(void) {
#pragma omp parallel num_threads(2)
#pragma omp critical
  raise(SIGKILL);
}

static void places(void) {
#pragma omp parallel num_threads(2)
  add(1 << (4 * omp_get_place_num()));
}

#ifdef __clang__ /* GCC does these with no call to its runtime. */
static void rare(void) {
  int sum = 0;
#pragma omp parallel num_threads(2)
  {
#pragma omp for reduction(+ : sum)
    for (int at = 0; at < 10; ++at) sum += at;
#pragma omp flush
#pragma omp for
    for (int at = 0; at < 10; ++at) {
#pragma omp cancel for if (at == 0)
    }
  }
#pragma omp error at(execution) severity(warning) message("careful")
  add(sum);
}

static void helpers(void) {
#pragma omp target nowait map(tofrom : result)
  result += 1;
#pragma omp taskwait
  places();
}

static void league(void) {
#pragma omp teams num_teams(2) thread_limit(1)
  add(1);
  places();
}
#endif

#define RUN_IF_NAMED(part) \
  if (strcmp(argv[argc - 1], #part) == 0) part()

int main(int argc, char** argv) {
  RUN_IF_NAMED(worksharing);
  RUN_IF_NAMED(barriers);
  RUN_IF_NAMED(tasks);
  RUN_IF_NAMED(locks);
  RUN_IF_NAMED(nested);
  RUN_IF_NAMED(serial_gap);
  RUN_IF_NAMED(killed_inside);
  RUN_IF_NAMED(places);
#ifdef __clang__
  RUN_IF_NAMED(rare);
  RUN_IF_NAMED(helpers);
  RUN_IF_NAMED(league);
#endif
  printf("%d\n", result);
  return 0;
}
