// Jobs that never end by themselves. The argument names one. Rank 0 prints a line as it begins.

#include <mpi.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define SCENE(name) __attribute__((noinline)) static void name(void)

enum { kLarge = 1 << 20, kMany = 100 };
static char out[kLarge];
static char in[kLarge];
static int rank;
static int size;
static MPI_Comm copy;

static int next(void) { return (rank + 1) % size; }
static int previous(void) { return (rank + size - 1) % size; }
static void take(int from, int tag) { MPI_Recv(in, 1, MPI_CHAR, from, tag, WORLD, IGNORE); }
static void give(int to, int tag, MPI_Comm on) { MPI_Send(out, 1, MPI_CHAR, to, tag, on); }

static void exchange(int tag) {
  MPI_Request requests[2];
  MPI_Irecv(in, 1, MPI_CHAR, previous(), 7, WORLD, &requests[0]);
  MPI_Isend(out, 1, MPI_CHAR, next(), tag, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

SCENE(send_first) {
  MPI_Send(out, kLarge, MPI_CHAR, next(), 3, WORLD);
  MPI_Recv(in, kLarge, MPI_CHAR, previous(), 3, WORLD, IGNORE);
}

SCENE(wrong_tag) {
  exchange(rank == 1 ? 8 : 7);
  MPI_Barrier(WORLD);
}

SCENE(wrong_communicator) {
  if (rank == 1) give(0, 5, copy);
  take(1 - rank, 5);
}

SCENE(wrong_peer) {
  if (rank == 1) give(2, 5, WORLD);
  if (rank == 0) take(1, 5);
  MPI_Barrier(WORLD);
}

SCENE(wrong_collective) {
  if (rank == 0) MPI_Barrier(copy);
  if (rank == 1) MPI_Bcast(in, 1, MPI_CHAR, 0, copy);
  take(1 - rank, 1);
}

SCENE(half_blocking) {
  MPI_Request request;
  if (rank == 0) MPI_Barrier(copy);
  MPI_Ibarrier(copy, &request);
  MPI_Wait(&request, IGNORE);
}

SCENE(leaves) {
  MPI_Request request;
  if (rank == 1) return;
  MPI_Ibarrier(copy, &request);
  MPI_Wait(&request, IGNORE);
}

SCENE(any_source) { take(MPI_ANY_SOURCE, MPI_ANY_TAG); }

// The one that never ends is beyond those that a stalled call lists.
SCENE(many_requests) {
  MPI_Request requests[kMany];
  for (int tag = 100; tag < 100 + kMany; ++tag) {
    MPI_Irecv(&in[tag], 1, MPI_CHAR, 1 - rank, tag, WORLD, &requests[tag - 100]);
    if (tag != 100 + kMany - 1) give(1 - rank, tag, WORLD);
  }
  MPI_Waitall(kMany, requests, MPI_STATUSES_IGNORE);
}

// Ranks 0 and 1 seem to wait for each other, but rank 2 could free both.
SCENE(busy) {
  if (rank == 0) take(MPI_ANY_SOURCE, 1);
  if (rank == 1) take(0, 1);
  if (rank == 2) pause();
}

// The same, through a send that needs no receive to end.
SCENE(buffered) {
  MPI_Request requests[2];
  if (rank == 1) take(0, 2);
  if (rank == 2) pause();
  MPI_Send_init(out, 1, MPI_CHAR, 1, 1, WORLD, &requests[0]);
  MPI_Start(&requests[0]);
  MPI_Irecv(in, 1, MPI_CHAR, 2, 1, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

SCENE(polls) {
  for (int has_come = 0; rank == 1; usleep(1000)) MPI_Iprobe(0, 1, WORLD, &has_come, IGNORE);
  take(1, 1);
}

SCENE(dies) {
  if (rank == 1) raise(SIGKILL);
  take(1, 1);
}

static void* listen_for_ever(void* unused) {
  take(1 - rank, 1);
  return unused;
}

SCENE(listens) {
  pthread_t listener;
  pthread_create(&listener, NULL, listen_for_ever, NULL);
  pause();
}

SCENE(threaded) { take(1 - rank, 1); }

static void stop(int number) {
  (void)number;
  kill(getpid(), SIGSTOP);
}

SCENE(stopped) {
  signal(SIGALRM, stop);
  ualarm(50000, 0);
  send_first();
}

SCENE(healthy) {
  for (;;) {
    if (rank == 0) usleep(20000);
    exchange(7);
  }
}

int main(int argc, char** argv) {
  int level = strcmp(argv[1], "listens") == 0 || strcmp(argv[1], "threaded") == 0
                  ? MPI_THREAD_MULTIPLE
                  : MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  MPI_Comm_dup(WORLD, &copy);
  for (int step = 0; step < 20; ++step) exchange(7);
  MPI_Barrier(WORLD);
  if (rank == 0) puts("ready");
  fflush(stdout);

  roctxRangePush("step");
#define PLAY(name) \
  if (strcmp(argv[1], #name) == 0) name()
  PLAY(send_first);
  PLAY(wrong_tag);
  PLAY(wrong_communicator);
  PLAY(wrong_peer);
  PLAY(wrong_collective);
  PLAY(half_blocking);
  PLAY(leaves);
  PLAY(any_source);
  PLAY(many_requests);
  PLAY(busy);
  PLAY(buffered);
  PLAY(polls);
  PLAY(dies);
  PLAY(listens);
  PLAY(threaded);
  PLAY(stopped);
  PLAY(healthy);
  roctxRangePop();
  return MPI_Finalize();
}
