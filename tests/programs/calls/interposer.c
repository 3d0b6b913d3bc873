/* Another library that takes one of HIP's calls, and that is a tool of HSA's. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

int hipDeviceReset(void) {
  puts("interposed hipDeviceReset");
  return ((int (*)(void))dlsym(RTLD_NEXT, "hipDeviceReset"))();
}

bool OnLoad(void) { return puts("loaded tool") >= 0; }
void OnUnload(void) { puts("unloaded tool"); }
