// Plants one kind of wait in a program with no annotations, and prints the nanoseconds that it
// took.
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static const long kPlantedNs = 600000000;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static pthread_t start(void* (*body)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  return thread;
}

APART static void compute(long ns) {
  for (const long end = now(CLOCK_THREAD_CPUTIME_ID) + ns; now(CLOCK_THREAD_CPUTIME_ID) < end;) {
    for (volatile int step = 0; step < 200000; ++step) continue;  // the hot line
  }
}

// The time in which this thread neither ran nor waited for a CPU, plus a constant.
static long blocked_ns(void) {
  long running = 0;
  long waiting = 0;
  FILE* file = fopen("/proc/thread-self/schedstat", "r");
  if (file == NULL || fscanf(file, "%ld %ld", &running, &waiting) != 2) exit(1);
  fclose(file);
  return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID) - waiting;
}

// Gives up on a file system that hardly blocks.
APART static void save_to_disk(void) {
  static char block[1 << 20];
  const int file = open("holdups.data", O_WRONLY | O_CREAT, 0600);
  const long before = blocked_ns();
  const long end = now(CLOCK_MONOTONIC) + 5 * kPlantedNs;
  while (blocked_ns() < before + kPlantedNs && now(CLOCK_MONOTONIC) < end) {
    if (pwrite(file, block, sizeof block, 0) < 0 || fsync(file) != 0) exit(1);
  }
  unlink("holdups.data");
}

APART static void read_from_child(int is_busy) {
  int ends[2];
  char byte = 0;
  if (pipe(ends) != 0) exit(1);
  if (fork() == 0) {
    is_busy ? compute(kPlantedNs) : (void)usleep(kPlantedNs / 1000);
    _exit(write(ends[1], &byte, 1) != 1);
  }
  if (read(ends[0], &byte, 1) != 1) exit(1);
}

static void* hold(void* unused) {
  pthread_mutex_lock(&first);
  pthread_barrier_wait(&ready);
  usleep(kPlantedNs / 1000);
  pthread_mutex_unlock(&first);
  return unused;
}

APART static void take_mutex(void) {
  start(hold);
  pthread_barrier_wait(&ready);
  pthread_mutex_lock(&first);
  pthread_mutex_unlock(&first);
}

static void* listen_in_poll(void* unused) {
  int ends[2];
  if (pipe(ends) == 0) poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1);
  return unused;
}

static void* listen_in_condition(void* unused) {
  static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&second);
  pthread_cond_wait(&never, &second);
  return unused;
}

APART static void* lock_forward(void* unused) {
  pthread_mutex_lock(&first);
  pthread_barrier_wait(&ready);
  pthread_mutex_lock(&second);
  return unused;
}

APART static void lock_backward(void) {
  pthread_mutex_lock(&second);
  pthread_barrier_wait(&ready);
  pthread_mutex_lock(&first);
  puts("no deadlock");
}

int main(int argc, char** argv) {
  const char* what = argv[argc - 1];
  pthread_barrier_init(&ready, NULL, 2);
  const long before = blocked_ns();
  if (strcmp(what, "file") == 0) save_to_disk();
  if (strcmp(what, "pipe") == 0) read_from_child(0);
  if (strcmp(what, "busy_pipe") == 0) read_from_child(1);
  if (strcmp(what, "mutex") == 0) take_mutex();
  if (strcmp(what, "helpers") == 0) {
    start(listen_in_poll);
    start(listen_in_condition);
    compute(kPlantedNs);
    usleep(kPlantedNs / 4000);
  }
  if (strcmp(what, "threads") == 0) {
    if (fork() == 0) compute(kPlantedNs / 2), _exit(0);
    compute(kPlantedNs / 2);
  }
  if (strcmp(what, "deadlock") == 0) {
    start(lock_forward);
    lock_backward();
  }
  printf("%ld\n", blocked_ns() - before);
}
