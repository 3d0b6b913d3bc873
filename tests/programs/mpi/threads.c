// Threads of one rank talk to themselves, so that one's request is soon another's.
#include <pthread.h>
#include <stdint.h>

#include "scenes.h"

enum { kThreads = 4, kRounds = 200, kCrowdedRounds = 4000 };

static void* talk(void* argument) {
  const int tag = (int)(intptr_t)argument;
  static char out[2 * kRounds];
  char in[2][2 * kRounds];
  for (int round = 0; round < kRounds; ++round) {
    MPI_Request requests[4];
    MPI_Irecv(in[0], 2 * kRounds, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD, &requests[0]);
    MPI_Irecv(in[1], 2 * kRounds, MPI_BYTE, 0, tag, WORLD, &requests[1]);
    MPI_Isend(out, 2 * round, MPI_BYTE, 0, tag, WORLD, &requests[2]);
    MPI_Isend(out, 2 * round + 1, MPI_BYTE, 0, tag, WORLD, &requests[3]);
    MPI_Wait(&requests[round % 2], MPI_STATUS_IGNORE);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    // Any thread may get this one.
    MPI_Sendrecv(out, 1, MPI_BYTE, 0, 0, in, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  }
  return NULL;
}

static void* share_one_tag(void* unused) {
  for (int round = 0; round < kCrowdedRounds; ++round) {
    MPI_Sendrecv(NULL, 0, MPI_BYTE, 0, 0, NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
  }
  return unused;
}

static void on_each_thread(void* (*work)(void*)) {
  pthread_t ids[kThreads];
  for (intptr_t at = 0; at < kThreads; ++at) pthread_create(&ids[at], NULL, work, (void*)at);
  for (int at = 0; at < kThreads; ++at) pthread_join(ids[at], NULL);
}

static void threads(void) { on_each_thread(talk); }
static void crowd(void) { on_each_thread(share_one_tag); }

int main(int argc, char** argv) {
  const Scene scenes[] = {SCENE(threads), SCENE(crowd)};
  return play(scenes, COUNT(scenes), MPI_THREAD_MULTIPLE, argc, argv);
}
