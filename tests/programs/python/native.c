// The native side of spend.py.
#include <pthread.h>

void native_first(int steps) {
  for (volatile int count = 0; count < steps; ++count) continue;
}

void native_second(int steps) {
  for (volatile int count = 0; count < steps; ++count) continue;
}

void* call_back(void* function) {
  ((void (*)(void))function)();
  return NULL;
}

void call_back_in_thread(void* function) {
  pthread_t thread;
  pthread_create(&thread, NULL, call_back, function);
  pthread_join(thread, NULL);
}
