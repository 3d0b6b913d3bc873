// host LIBPYTHON ARGUMENT...   works a while, and only then loads an interpreter and runs it.
#include <dlfcn.h>
#include <time.h>

#ifdef VERSION
// It then passes for an interpreter itself.
const unsigned long Py_Version = VERSION;
const char* Py_GetVersion(void) { return ""; }
#endif

int main(int count, char** words) {
  while (clock() < CLOCKS_PER_SEC / 10)
    for (volatile int step = 0; step < 100000; ++step) continue;
  if (count < 2) return 0;
  int (*run)(int, char**) = dlsym(dlopen(words[1], RTLD_NOW | RTLD_GLOBAL), "Py_BytesMain");
  return run(count - 1, words + 1);
}
