/* A program with a stray pointer. It overwrites some of what it may write in each mapped file whose
   path has a given part, and then records on, from a new thread and new processes too.

   Usage: scribbler PART FROM BYTES SEED. Seed 0 writes zeros. */

#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than a small ring holds. */
static void* flood(void* name) {
  for (int done = 0; done < 5000; ++done) {
    roctxRangePushA(name);
    roctxRangePop();
  }
  return NULL;
}

static void scribble(const char* part, size_t from, size_t bytes, unsigned seed) {
  const int writes_zeros = seed == 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  for (char line[1024]; fgets(line, sizeof line, maps) != NULL;) {
    char* begin = NULL;
    char* end = NULL;
    if (strstr(line, part) == NULL || strstr(line, " rw-s ") == NULL) continue;
    sscanf(line, "%p-%p", (void**)&begin, (void**)&end);
    for (size_t at = from; at < from + bytes && at < (size_t)(end - begin); ++at)
      begin[at] = writes_zeros ? 0 : (char)rand_r(&seed);
  }
  fclose(maps);
}

int main(int argc, char** argv) {
  if (argc == 1) {
    flood("new program");
    return 0;
  }
  flood("before");
  scribble(argv[1], strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10), atoi(argv[4]));
  flood("after");

  pthread_t thread = 0;
  pthread_create(&thread, NULL, flood, "new thread");
  pthread_join(thread, NULL);
  if (fork() == 0) {
    flood("new child");
    execl(argv[0], argv[0], NULL);
    _exit(1);
  }
  int status = 0;
  wait(&status);
  printf("status %d, level %d\n", status, roctxRangePushA("last"));
  roctxRangePop();
  return 4;
}
