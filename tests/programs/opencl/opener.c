/* Opens each loader that it is given and counts its platforms. At "close" it closes the last. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  void* loader = NULL;
  for (int at = 1; at < argc; ++at) {
    if (strcmp(argv[at], "close") == 0) {
      dlclose(loader);
      continue;
    }
    loader = dlopen(argv[at], RTLD_NOW);
    int (*get_platforms)(unsigned, void*, unsigned*) = dlsym(loader, "clGetPlatformIDs");
    unsigned count = 0;
    const int status = get_platforms(0, NULL, &count);
    printf("%d %u\n", status, count);
  }
  return 0;
}
