/* Opens a library, calls the named functions with one string each, and prints their results. */

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  for (int at = 2; library != NULL && at < argc; ++at) {
    int (*function)(const char*) = NULL;
    *(void**)&function = dlsym(library, argv[at]);
    if (function == NULL) {
      puts("missing");
    } else {
      printf("%d\n", function("opened"));
    }
  }
  return library == NULL;
}
