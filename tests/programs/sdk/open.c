/* Opens the library that its argument names, and runs that library's main. */

#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[argc - 1], RTLD_NOW);
  return library == NULL || ((int (*)(void))dlsym(library, "main"))();
}
