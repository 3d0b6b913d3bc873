/* Stands for AMD's own ROCprofiler-SDK, in a build that is strict about the library that
 * rocprofiler-register is told to load. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rocprofiler_set_api_table(const char* name) { return printf("handed %s\n", name) < 0; }

__attribute__((constructor)) static void claim_register(void) {
  /* The recorder itself has it too, if it is preloaded. */
  if (getenv("FURROW_SESSION") == NULL) return;
  Dl_info self;
  dladdr((void*)claim_register, &self);
  const char* named = getenv("ROCPROFILER_REGISTER_LIBRARY");
  if (named != NULL && strcmp(named, self.dli_fname) != 0) abort();
  setenv("ROCPROFILER_REGISTER_LIBRARY", self.dli_fname, 1);

  const char* older = getenv("HSA_TOOLS_ROCPROFILER_V1_TOOLS");
  printf("older tools: %s\n", older != NULL ? older : "unset");
}
