/* One thread begins a task while another, by its own first task, sets ITT up. */
#include <ittnotify.h>
#include <pthread.h>
#include <stdatomic.h>

static __itt_domain* domain;
static __itt_string_handle* name;
static atomic_int is_watching;

static void task(void) {
  __itt_task_begin(domain, __itt_null, __itt_null, name);
  __itt_task_end(domain);
}

/* It makes its call at the moment when the function's place first changes. */
static void* watch(void* unused) {
  void* volatile const* place = (void* volatile const*)&__itt_task_begin_ptr;
  const void* initial = *place;
  is_watching = 1;
  while (*place == initial) {
  }
  task();
  return unused;
}

int main(void) {
  pthread_t watcher;
  domain = __itt_domain_create("race");
  name = __itt_string_handle_create("task");
  pthread_create(&watcher, NULL, watch, NULL);
  while (!is_watching) {
  }
  task();
  return pthread_join(watcher, NULL);
}
