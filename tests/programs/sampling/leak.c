/* Computes for a fifth of a second, and leaks. */
#include <stdlib.h>
#include <time.h>

void* volatile kept;

int main(void) {
  for (int block = 0; block < 10; ++block) kept = malloc(7);
  while (clock() < CLOCKS_PER_SEC / 5) continue;
  return 0;
}
