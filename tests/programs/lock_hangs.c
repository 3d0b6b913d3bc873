// Two OpenMP threads that never end. The argument says why.

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  const char* const scene = argv[argc - 1];
  omp_lock_t locks[2];
  omp_init_lock(&locks[0]);
  omp_init_lock(&locks[1]);
#pragma omp parallel num_threads(2)
  {
    const int own = omp_get_thread_num();
    omp_set_lock(&locks[own]);
#pragma omp barrier
    if (own == 0) puts("ready");
    fflush(stdout);
    if (own == 0 && strcmp(scene, "busy") == 0) pause();
    if (own == 1 || strcmp(scene, "barrier") != 0) omp_set_lock(&locks[1 - own]);
#pragma omp barrier
    omp_unset_lock(&locks[own]);
  }
  return 0;
}
