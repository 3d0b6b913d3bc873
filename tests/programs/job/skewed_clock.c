// Preloaded, it gives a rank a clock of its own: SKEW has a shift in seconds and a drift in parts
// per million for each rank, as in "0 0 3.5 -200". The wall clock is as wrong as the other.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static double shift_s;
static double drift_ppm;

__attribute__((constructor)) static void read_skew(void) {
  const char* rank = getenv("OMPI_COMM_WORLD_RANK");
  if (rank == NULL) rank = getenv("PMI_RANK");
  if (rank == NULL) rank = getenv("FURROW_RANK");
  char* rest = getenv("SKEW");
  if (rank == NULL || rest == NULL) return;
  for (int left = atoi(rank); left >= 0; --left) {
    shift_s = strtod(rest, &rest);
    drift_ppm = strtod(rest, &rest);
  }
}

static int64_t true_ns(clockid_t clock) {
  struct timespec now;
  syscall(SYS_clock_gettime, clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec* time) {
  if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME) {
    return (int)syscall(SYS_clock_gettime, clock, time);
  }
  const int64_t uptime = true_ns(CLOCK_MONOTONIC);
  const int64_t ns = (clock == CLOCK_MONOTONIC ? uptime : true_ns(clock)) +
                     (int64_t)(shift_s * 1e9 + (double)uptime * drift_ppm * 1e-6);
  *time = (struct timespec){ns / 1000000000, ns % 1000000000};
  return 0;
}
