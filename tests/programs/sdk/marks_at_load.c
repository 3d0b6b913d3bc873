/* A library whose constructor makes a mark, after it has let any thread of the program's go first.
 */

#include <rocprofiler-sdk-roctx/roctx.h>
#include <unistd.h>

__attribute__((weak)) extern _Atomic int is_loading;

__attribute__((constructor)) static void mark_at_load(void) {
  if (&is_loading != NULL) {
    is_loading = 1;
    usleep(100000);
  }
  roctxMarkA("constructor");
}
