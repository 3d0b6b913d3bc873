/* Runs each task inside the one before, as deep as its argument says. */

#include <stdio.h>
#include <stdlib.h>

static int levels;

static void descend(int depth) {
  if (depth == 0) return;
#pragma omp task
  descend(depth - 1);
#pragma omp taskwait
  ++levels;
}

int main(int argc, char** argv) {
#pragma omp parallel num_threads(1)
  descend(atoi(argv[argc - 1]));
  printf("%d\n", levels);
  return 0;
}
