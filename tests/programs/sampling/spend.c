// Spends time in the ways that its arguments name, each followed by milliseconds, and prints how
// many nanoseconds each function really took: of CPU time if it computes, or else blocked.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef ANNOTATED
#include <rocprofiler-sdk-roctx/roctx.h>
#endif

#define FUNCTION __attribute__((noipa))
#define INLINE static inline __attribute__((always_inline))

INLINE long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void tell(const char* function, long ns) { dprintf(1, "%s %ld\n", function, ns); }

INLINE void burn(const char* function, long ms) {
  const long began = now(CLOCK_THREAD_CPUTIME_ID);
  while (now(CLOCK_THREAD_CPUTIME_ID) - began < ms * 1000000) {
    for (volatile int turn = 0; turn < 50000; ++turn) continue;
  }
  tell(function, now(CLOCK_THREAD_CPUTIME_ID) - began);
}

// It stands still while the thread is on a CPU or waits for one.
static long blocked_clock(void) {
  long cpu = 0;
  long ready = 0;
  FILE* counts = fopen("/proc/thread-self/schedstat", "r");
  if (fscanf(counts, "%ld %ld", &cpu, &ready) != 2) abort();
  fclose(counts);
  return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID) - ready;
}

#define BLOCKING(...)                        \
  do {                                       \
    const long began = blocked_clock();      \
    __VA_ARGS__;                             \
    tell(__func__, blocked_clock() - began); \
  } while (0)

FUNCTION void first(long ms) { burn(__func__, ms); }
FUNCTION void second(long ms) { burn(__func__, ms); }

FUNCTION void* in_thread(void* ms) {
  pthread_setname_np(pthread_self(), "worker");
  burn(__func__, (long)ms);
  return NULL;
}

FUNCTION void thread(long ms) {
  pthread_t worker;
  pthread_create(&worker, NULL, in_thread, (void*)ms);
  pthread_join(worker, NULL);
}

// Each is over long before its first period would be.
FUNCTION void brief_threads(long ms) {
  for (long left = ms; left > 0; left -= 3) thread(3);
}

FUNCTION void in_child(long ms) { burn(__func__, ms); }

FUNCTION void child(long ms) {
  if (fork() == 0) {
    in_child(ms);
    _exit(0);
  }
  BLOCKING(wait(NULL));
}

FUNCTION void orphan(long ms) {
  if (fork() == 0) {
    if (fork() == 0) in_child(ms);
    _exit(0);
  }
  wait(NULL);
}

FUNCTION void in_kernel(long ms) {
  static char room[1 << 20];
  const int noise = open("/dev/urandom", O_RDONLY);
  const long began = now(CLOCK_THREAD_CPUTIME_ID);
  while (now(CLOCK_THREAD_CPUTIME_ID) - began < ms * 1000000) {
    if (read(noise, room, sizeof room) != sizeof room) abort();
  }
  tell(__func__, now(CLOCK_THREAD_CPUTIME_ID) - began);
}

FUNCTION void nap(long ms) { BLOCKING(usleep((useconds_t)ms * 1000)); }

// Far shorter than the time between looks.
FUNCTION void brief_naps(long ms) {
  BLOCKING(for (long left = ms; left > 0; --left) {
    usleep(1000);
    for (volatile int turn = 0; turn < 200000; ++turn) continue;
  });
}

INLINE void answer_later(const int ends[2], long ms) {
  if (fork() != 0) return;
  usleep((useconds_t)ms * 1000);
  _exit(write(ends[1], "", 1) != 1);
}

FUNCTION void on_pipe(long ms) {
  int ends[2];
  char letter = 0;
  if (pipe(ends) != 0) abort();
  answer_later(ends, ms);
  BLOCKING(if (read(ends[0], &letter, 1) != 1) abort());
  wait(NULL);
}

FUNCTION void on_socket(long ms) {
  int ends[2];
  char letter = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) abort();
  answer_later(ends, ms);
  BLOCKING(if (read(ends[0], &letter, 1) != 1) abort());
  wait(NULL);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

FUNCTION void* on_mutex(void* unused) {
  BLOCKING(pthread_mutex_lock(&mutex));
  pthread_mutex_unlock(&mutex);
  return unused;
}

FUNCTION void hold_mutex(long ms) {
  pthread_t waiter;
  pthread_mutex_lock(&mutex);
  pthread_create(&waiter, NULL, on_mutex, NULL);
  usleep((useconds_t)ms * 1000);
  pthread_mutex_unlock(&mutex);
  pthread_join(waiter, NULL);
}

// The second takes the first's addresses.
FUNCTION void* in_plugin(void* ms) {
  static int count = 0;
  void* plugin = dlopen(getenv(count++ == 0 ? "EARLY" : "LATE"), RTLD_NOW);
  const long began = now(CLOCK_THREAD_CPUTIME_ID);
  // A call for the CPU clock invites a preemption, and so draws the stops of ptrace to itself.
  for (const long end = now(CLOCK_MONOTONIC) + (long)ms * 1000000; now(CLOCK_MONOTONIC) < end;)
    ((void (*)(void))dlsym(plugin, "work"))();
  tell(count == 1 ? "early" : "late", now(CLOCK_THREAD_CPUTIME_ID) - began);
  dlclose(plugin);
  return NULL;
}

FUNCTION void plugin(long ms) { in_plugin((void*)ms); }

FUNCTION void plugin_in_thread(long ms) {
  pthread_t worker;
  pthread_create(&worker, NULL, in_plugin, (void*)ms);
  pthread_join(worker, NULL);
}

static void* idle(void* unused) {
  pause();
  return unused;
}

FUNCTION void idle_threads(long count) {
  for (pthread_t each; count > 0; --count) pthread_create(&each, NULL, idle, NULL);
}

static void* (*late_work)(void*);

static void* after_main(void* ms) {
  usleep(50000);
  return late_work(ms);
}

static void* run_second(void* ms) {
  char text[32];
  snprintf(text, sizeof text, "%ld", (long)ms);
  execl("/proc/self/exe", "spend", "second", text, NULL);
  abort();
}

FUNCTION void main_ends(long ms) {
  pthread_t worker;
  late_work = in_thread;
  pthread_create(&worker, NULL, after_main, (void*)ms);
  pthread_exit(NULL);
}

FUNCTION void thread_execs(long ms) {
  pthread_t worker;
  late_work = run_second;
  pthread_create(&worker, NULL, after_main, (void*)ms);
  pthread_join(worker, NULL);
}

FUNCTION void await_input(long unused) {
  tell(__func__, unused);
  getchar();
}

#ifdef ANNOTATED
void paused(long is_paused) { (is_paused ? roctxProfilerPause : roctxProfilerResume)(0); }
void thread_paused(long is_paused) {
  (is_paused ? roctxProfilerPause : roctxProfilerResume)(gettid());
}
void chosen(long is_open) { is_open ? roctxRangePush("chosen") : roctxRangePop(); }
#endif

#define WAY(name) {#name, name}
static const struct {
  const char* name;
  void (*spend)(long);
} kWays[] = {
    WAY(first),      WAY(second),           WAY(thread),      WAY(brief_threads),
    WAY(child),      WAY(orphan),           WAY(in_kernel),   WAY(nap),
    WAY(brief_naps), WAY(on_pipe),          WAY(on_socket),   WAY(hold_mutex),
    WAY(plugin),     WAY(plugin_in_thread), WAY(await_input), WAY(idle_threads),
    WAY(main_ends),  WAY(thread_execs),
#ifdef ANNOTATED
    WAY(paused),     WAY(thread_paused),    WAY(chosen),
#endif
};

int main(int count, char** words) {
  for (int at = 1; at + 1 < count; at += 2) {
    if (strcmp(words[at], "exec") == 0) execv(words[at + 1], words + at + 1);
    for (size_t way = 0; way < sizeof kWays / sizeof *kWays; ++way) {
      if (strcmp(words[at], kWays[way].name) == 0) kWays[way].spend(atol(words[at + 1]));
    }
  }
  return 0;
}
