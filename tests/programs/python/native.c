// The native side of spend.py.
#include <pthread.h>
#include <time.h>

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin_for(long ns) {
  for (const long end = now_ns() + ns; now_ns() < end;)
    for (volatile int count = 0; count < 2000; ++count) continue;
}

void native_first(int ns) { spin_for(ns); }
void native_second(int ns) { spin_for(ns); }

void* call_back(void* function) {
  ((void (*)(void))function)();
  return NULL;
}

void call_back_in_thread(void* function) {
  pthread_t thread;
  pthread_create(&thread, NULL, call_back, function);
  pthread_join(thread, NULL);
}
