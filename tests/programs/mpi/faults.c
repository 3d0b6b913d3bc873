/* Plants one fault on rank 2 of 4, or with a second argument its mended twin, and prints the
 * nanoseconds that the fault cost by the ranks' own clocks. Work is sleep, so that it needs no free
 * core. Only for rank_imbalance does that rank have more work in all. */

#include <mpi.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { kRanks = 4, kLate = 2, kSteps = 5 };

static int rank;
static double waited;
static char buffer[8 * kRanks];

static void work(const char* name, double ms) {
  const struct timespec time = {0, (long)(ms * 1e6)};
  roctxRangePush(name);
#pragma omp parallel num_threads(2)
  nanosleep(&time, NULL);
  roctxRangePop();
}

/* How long each of the others was there before the late rank. All read the same clock. */
static void note_arrivals(double arrivals[kSteps]) {
  double late[kSteps];
  memcpy(late, arrivals, sizeof late);
  MPI_Bcast(late, kSteps, MPI_DOUBLE, kLate, MPI_COMM_WORLD);
  for (int step = 0; step < kSteps; ++step) {
    if (late[step] > arrivals[step]) waited += late[step] - arrivals[step];
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void late_sender(void) {
  if (rank != kLate) {
    MPI_Recv(buffer, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  for (int peer = 0; peer < kRanks; ++peer) {
    if (peer != rank) MPI_Send(buffer, 8, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
  }
}

static void late_receiver(void) {
  if (rank != kLate) {
    MPI_Ssend(buffer, 8, MPI_BYTE, kLate, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Request requests[kRanks - 1];
  for (int at = 0; at < kRanks - 1; ++at)
    MPI_Irecv(buffer + 8 * at, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[at]);
  MPI_Waitall(kRanks - 1, requests, MPI_STATUSES_IGNORE);
}

static void wait_at_collective(void) {
  MPI_Allreduce(MPI_IN_PLACE, buffer, 8, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  void (*meet)(void) = strcmp(argv[1], "late_sender") == 0          ? late_sender
                       : strcmp(argv[1], "wait_at_collective") == 0 ? wait_at_collective
                                                                    : late_receiver;
  const int is_even = strcmp(argv[1], "rank_imbalance") != 0;
  const int mended = argc > 2;
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  double arrivals[kSteps];
  for (int step = 0; step < kSteps; ++step) {
    roctxRangePush("step");
    work("solve", mended ? 200 : rank == kLate ? 130 : 10);
    work("pack", 20);
    arrivals[step] = now();
    meet();
    if (is_even && !mended) {
      if (rank != kLate) work("unpack", 120);
      MPI_Barrier(MPI_COMM_WORLD);
    }
    roctxRangePop();
  }
  note_arrivals(arrivals);
  MPI_Allreduce(MPI_IN_PLACE, &waited, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%.0f\n", waited / kRanks * 1e9);
  MPI_Finalize();
  return 0;
}
