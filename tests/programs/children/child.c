/* Shows what it was started with. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern char** environ;

int main(int argc, char** argv) {
#ifdef WAITS
  getchar();
#endif
  for (int at = 1; at < argc; ++at) printf("[%s]", argv[at]);
  const char* kept = getenv("KEPT");
  printf(" kept=%s bare=%d user=%d\n", kept ? kept : "", environ[0] == NULL, (int)geteuid());
  return 7;
}
