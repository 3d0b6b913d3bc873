/* Stands for others' libraries: one that takes a call of HIP's, a tool of HSA's, and AMD's SDK. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

int hipDeviceReset(void) {
  puts("interposed hipDeviceReset");
  return ((int (*)(void))dlsym(RTLD_NEXT, "hipDeviceReset"))();
}

bool OnLoad(void) { return puts("loaded tool") >= 0; }
void OnUnload(void) { puts("unloaded tool"); }

int rocprofiler_set_api_table(const char* name) { return printf("handed %s\n", name) < 0; }
