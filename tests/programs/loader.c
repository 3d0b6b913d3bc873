/* Opens libraries and calls their functions as its arguments say, and prints each result.
 *
 *   local|global|deep|apart FILE   opens it; later words apply to it
 *   use N                          turns to the Nth that was opened, from 0
 *   close                          closes it
 *   call NAME NUMBER, text NAME STRING
 *   version VERSION                later look-ups use dlvsym
 *   find NAME                      says whether the process has this symbol
 *   where NAME                     prints the file and the name that dladdr gives for it
 *   weak                           says whether weak references to the runtimes are null
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WEAK(X) \
  X(GOMP_parallel) X(omp_set_lock) X(MPI_Init) X(clFinish) X(hipFree) X(cuptiSubscribe)
#define DECLARE(name) __attribute__((weak)) void name(void);
#define SHOW(name) printf("%d\n", name != NULL);
WEAK(DECLARE)

static void* open_as(const char* way, const char* file) {
  if (strcmp(way, "apart") == 0) return dlmopen(LM_ID_NEWLM, file, RTLD_LAZY);
  if (strcmp(way, "deep") == 0) return dlopen(file, RTLD_LAZY | RTLD_DEEPBIND);
  return dlopen(file, strcmp(way, "global") == 0 ? RTLD_NOW | RTLD_GLOBAL : RTLD_LAZY);
}

int main(int argc, char** argv) {
  void* opened[64];
  int count = 0;
  void* library = NULL;
  const char* version = NULL;
  for (char** word = argv + 1; word < argv + argc;) {
    const char* verb = *word++;
    if (strcmp(verb, "use") == 0) {
      library = opened[atoi(*word++)];
    } else if (strcmp(verb, "close") == 0) {
      dlclose(library);
    } else if (strcmp(verb, "version") == 0) {
      version = *word++;
    } else if (strcmp(verb, "find") == 0) {
      printf("%d\n", dlsym(RTLD_DEFAULT, *word++) != NULL);
    } else if (strcmp(verb, "where") == 0) {
      Dl_info info;
      dladdr(dlsym(library, *word++), &info);
      printf("%s %s\n", info.dli_fname, info.dli_sname);
    } else if (strcmp(verb, "weak") == 0) {
      WEAK(SHOW)
    } else if (strcmp(verb, "call") == 0 || strcmp(verb, "text") == 0) {
      void* function = version ? dlvsym(library, word[0], version) : dlsym(library, word[0]);
      const intptr_t argument = *verb == 'c' ? strtol(word[1], NULL, 0) : (intptr_t)word[1];
      printf("%d\n", ((int (*)(intptr_t, void*))function)(argument, NULL));
      word += 2;
    } else {
      library = opened[count++] = open_as(verb, *word++);
      if (library == NULL) puts("not opened");
    }
  }
  return 0;
}
