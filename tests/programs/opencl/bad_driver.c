/* A driver that crashes as it is loaded, or with HANG never returns. */
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void go_wrong(void) {
  while (getenv("HANG")) pause();
  *(volatile int*)0 = 0;
}
