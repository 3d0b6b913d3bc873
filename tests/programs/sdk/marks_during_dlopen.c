/* Makes its first mark while another thread is opening marks_at_load.c, which its argument names.
 */

#include <dlfcn.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <unistd.h>

_Atomic int is_loading;

static void* load(void* path) { return dlopen(path, RTLD_NOW); }

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, load, argv[argc - 1]);
  while (!is_loading) usleep(100);
  roctxMarkA("main");
  return pthread_join(thread, NULL);
}
