/* Records before main, in a thread's destructors, and during exit. */

#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdlib.h>

static void range(void* name) {
  roctxRangePushA(name);
  roctxRangePop();
}

static void* leave_a_destructor(void* name) {
  pthread_key_t key = 0;
  range("thread");
  pthread_key_create(&key, range);
  pthread_setspecific(key, name);
  return NULL;
}

static void in_exit(void) { range("atexit"); }
__attribute__((constructor)) static void before_main(void) { range("constructor"); }
__attribute__((destructor)) static void after_main(void) { range("destructor"); }

int main(void) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, leave_a_destructor, "thread destructor");
  pthread_join(thread, NULL);
  return atexit(in_exit);
}
