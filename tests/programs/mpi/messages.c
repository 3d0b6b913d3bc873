// Messages from rank 0 to rank 1. Those of a scene differ in size, so a wrong pair shows.
#include <stdlib.h>

#include "scenes.h"

enum { kRoom = 256, kLarge = 1 << 20, kMany = 100 };
static char out[kLarge];
static char in[kMany][kRoom];
static char large_in[kLarge];
static MPI_Request requests[kMany];

static void send(int bytes, int tag) { MPI_Send(out, bytes, MPI_BYTE, 1, tag, WORLD); }

static void receive(int source, int tag) {
  MPI_Recv(large_in, kLarge, MPI_BYTE, source, tag, WORLD, MPI_STATUS_IGNORE);
}

static void post(int index, int source, int tag) {
  MPI_Irecv(in[index], kRoom, MPI_BYTE, source, tag, WORLD, &requests[index]);
}

static void wait_for(int index) { MPI_Wait(&requests[index], MPI_STATUS_IGNORE); }

static void modes(void) {
  for (int index = 0; rank == 1 && index < 8; ++index) post(index, 0, 1);
  MPI_Barrier(WORLD);
  if (rank == 1) {
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    return;
  }
  void* buffer = large_in;
  int bytes = kLarge;
  MPI_Buffer_attach(buffer, bytes);
  MPI_Send(out, 1, MPI_DOUBLE, 1, 1, WORLD);
  MPI_Bsend(out, 2, MPI_DOUBLE, 1, 1, WORLD);
  MPI_Rsend(out, 3, MPI_DOUBLE, 1, 1, WORLD);
  MPI_Ssend(out, 4, MPI_DOUBLE, 1, 1, WORLD);
  MPI_Isend(out, 5, MPI_DOUBLE, 1, 1, WORLD, &requests[0]);
  MPI_Ibsend(out, 6, MPI_DOUBLE, 1, 1, WORLD, &requests[1]);
  MPI_Irsend(out, 7, MPI_DOUBLE, 1, 1, WORLD, &requests[2]);
  MPI_Issend(out, 8, MPI_DOUBLE, 1, 1, WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  MPI_Buffer_detach(&buffer, &bytes);
}

static void exchanges(void) {
  MPI_Datatype strided;
  MPI_Type_vector(3, 1, 2, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Sendrecv(out, 1 + rank, strided, 1 - rank, 2, in, 4, strided, 1 - rank, 2, WORLD,
               MPI_STATUS_IGNORE);
  MPI_Type_free(&strided);
  MPI_Sendrecv_replace(in, 5, MPI_BYTE, 1 - rank, 2, MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, 6, MPI_BYTE, 0, 2, in, 6, MPI_BYTE, 0, 2, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

// Each way gets a null request, and then the one that it is to complete.
static void completions(void) {
  for (int way = 1; way <= 9; ++way) {
    if (rank == 0) {
      send(way, 3);
      continue;
    }
    MPI_Status statuses[2];
    int done = 0;
    int indices[2];
    requests[0] = MPI_REQUEST_NULL;
    post(1, 0, 3);
    if (way == 1) MPI_Wait(&requests[1], statuses);
    if (way == 2) MPI_Waitany(2, requests, indices, MPI_STATUS_IGNORE);
    if (way == 3) MPI_Waitsome(2, requests, &done, indices, statuses);
    if (way == 4) MPI_Waitall(2, requests, statuses);
    while (way == 5 && !done) MPI_Test(&requests[1], &done, MPI_STATUS_IGNORE);
    while (way == 6 && !done) MPI_Testany(2, requests, indices, &done, statuses);
    while (way == 7 && !done) MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    while (way == 8 && !done) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    while (way == 9 && !done) MPI_Request_get_status(requests[1], &done, MPI_STATUS_IGNORE);
    wait_for(1);
  }
}

// Wildcards of both sorts, completed in an order of the seed's choosing.
static void disorder(void) {
  srand(9);
  for (int round = 0; round < 4; ++round) {
    int order[kMany];
    for (int index = 0; index < kMany; ++index) {
      const int tag = 4 + rand() % 3;
      const int source = rand() % 3 == 0 ? MPI_ANY_SOURCE : 0;
      const int wanted = rand() % 3 == 0 ? MPI_ANY_TAG : tag;
      const int is_blocking = rand() % 8 == 0;
      const int place = rand() % (index + 1);
      order[index] = index;
      order[index] = order[place];
      order[place] = index;
      requests[index] = MPI_REQUEST_NULL;
      if (rank == 0) send(index, tag);
      if (rank == 1 && is_blocking) receive(source, wanted);
      if (rank == 1 && !is_blocking) post(index, source, wanted);
    }
    for (int index = 0; index < kMany * round / 3; ++index) wait_for(order[index]);
    MPI_Waitall(kMany, requests, MPI_STATUSES_IGNORE);
  }
}

// The first message may still be on its way when the second is complete.
static void overtaking(void) {
  if (rank == 0) {
    MPI_Isend(out, kLarge, MPI_BYTE, 1, 7, WORLD, &requests[0]);
    send(1, 7);
  } else {
    MPI_Irecv(large_in, kLarge, MPI_BYTE, MPI_ANY_SOURCE, 7, WORLD, &requests[0]);
    post(1, 0, 7);
    wait_for(1);
  }
  wait_for(0);
}

static void persistent(void) {
  void* buffer = large_in;
  int bytes = kLarge;
  MPI_Buffer_attach(buffer, bytes);
  if (rank == 0) {
    MPI_Send_init(out, 1, MPI_BYTE, 1, 8, WORLD, &requests[0]);
    MPI_Ssend_init(out, 2, MPI_BYTE, 1, 8, WORLD, &requests[1]);
    MPI_Bsend_init(out, 100000, MPI_BYTE, 1, 8, WORLD, &requests[2]);
  } else {
    MPI_Recv_init(in[0], kRoom, MPI_BYTE, MPI_ANY_SOURCE, 8, WORLD, &requests[0]);
    MPI_Recv_init(in[1], kRoom, MPI_BYTE, 0, 8, WORLD, &requests[1]);
    MPI_Recv_init(out, kLarge, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &requests[2]);
  }
  for (int round = 0; round < 3; ++round) {
    MPI_Start(&requests[0]);
    MPI_Startall(2, &requests[1]);
    for (int index = 2; index >= 0; --index) wait_for(index);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  }
  for (int index = 0; index < 3; ++index) MPI_Request_free(&requests[index]);
  MPI_Buffer_detach(&buffer, &bytes);
}

static void probes(void) {
  if (rank == 0) {
    for (int bytes = 1; bytes <= 3; ++bytes) send(bytes, 9);
    return;
  }
  MPI_Message first, second;
  int found = 0;
  MPI_Status stale;  // with the bit set that says "cancelled"
  memset(&stale, 0xff, sizeof stale);
  MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, &stale);
  while (!found) MPI_Improbe(0, 9, WORLD, &found, &second, MPI_STATUS_IGNORE);
  MPI_Probe(0, 9, WORLD, MPI_STATUS_IGNORE);
  MPI_Iprobe(0, 9, WORLD, &found, MPI_STATUS_IGNORE);
  receive(0, 9);
  MPI_Imrecv(in[0], kRoom, MPI_BYTE, &second, &requests[0]);
  wait_for(0);
  MPI_Mrecv(in[1], kRoom, MPI_BYTE, &first, MPI_STATUS_IGNORE);
}

// Two receives are cancelled in time, and one too late.
static void cancelled(void) {
  if (rank == 1) {
    post(0, 0, 10);
    post(1, MPI_ANY_SOURCE, 10);
    post(2, 0, 10);
    post(3, 0, 10);
    MPI_Cancel(&requests[0]);
    MPI_Cancel(&requests[1]);
  }
  MPI_Barrier(WORLD);
  if (rank == 0) {
    for (int bytes = 1; bytes <= 3; ++bytes) send(bytes, 10);
    return;
  }
  receive(0, 10);
  MPI_Cancel(&requests[2]);
  MPI_Request_free(&requests[1]);
  wait_for(3);
  wait_for(2);
  wait_for(0);
}

// A receive that is freed when it is complete, on a communicator that is freed before.
static void freed(void) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
  if (rank == 0) {
    MPI_Isend(out, 1, MPI_BYTE, 1, 11, copy, &requests[0]);
    MPI_Request_free(&requests[0]);
    send(2, 11);
  } else {
    MPI_Irecv(in[0], kRoom, MPI_BYTE, MPI_ANY_SOURCE, 11, copy, &requests[0]);
    receive(0, 11);
  }
  MPI_Comm_free(&copy);
  if (rank == 1) MPI_Request_free(&requests[0]);
}

static void nobody(void) {
  MPI_Message message;
  MPI_Send(out, 1, MPI_BYTE, MPI_PROC_NULL, 12, WORLD);
  receive(MPI_PROC_NULL, MPI_ANY_TAG);
  post(0, MPI_PROC_NULL, 12);
  MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, 12, WORLD, &requests[1]);
  MPI_Recv_init(in[2], 1, MPI_BYTE, MPI_PROC_NULL, 12, WORLD, &requests[2]);
  MPI_Start(&requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[2]);
  MPI_Mprobe(MPI_PROC_NULL, 12, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0], 1, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, 1, MPI_BYTE, rank == 0 ? 1 : MPI_PROC_NULL, 12, in, 1, MPI_BYTE,
               rank == 1 ? 0 : MPI_PROC_NULL, 12, WORLD, MPI_STATUS_IGNORE);
}

static void pauses(void) {
  for (int bytes = 1; bytes <= 6; ++bytes) {
    if (bytes == 2 + rank) roctxProfilerPause(0);
    if (bytes == 4 + rank) roctxProfilerResume(0);
    if (rank == 0) send(bytes, 13);
    if (rank == 1) post(0, 0, 13);
    if (rank == 1) wait_for(0);
  }
}

// As PETSc and HDF5 do.
static int talk_when_freed(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)value, (void)state;
  if (rank == 0) send(1, 14);
  if (rank == 1) receive(0, 14);
  return MPI_SUCCESS;
}

static void callbacks(void) {
  MPI_Comm copy;
  int key = 0;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, talk_when_freed, &key, NULL);
  MPI_Comm_set_attr(copy, key, NULL);
  MPI_Comm_free(&copy);
}

#if MPI_VERSION >= 4
static void version_4(void) {
  if (rank == 0) MPI_Send_c(out, 1, MPI_BYTE, 1, 15, WORLD);
  if (rank == 1) MPI_Recv_c(in, kRoom, MPI_BYTE, 0, 15, WORLD, MPI_STATUS_IGNORE);
  MPI_Isendrecv(out, 2, MPI_BYTE, 1 - rank, 15, in, 2, MPI_BYTE, 1 - rank, 15, WORLD, requests);
  wait_for(0);
  if (rank == 0) MPI_Psend_init(out, 2, 4, MPI_BYTE, 1, 15, WORLD, MPI_INFO_NULL, requests);
  if (rank == 1) MPI_Precv_init(in, 2, 4, MPI_BYTE, 0, 15, WORLD, MPI_INFO_NULL, requests);
  MPI_Start(requests);
  if (rank == 0) MPI_Pready_range(0, 1, requests[0]);
  wait_for(0);
  MPI_Request_free(requests);
}
#endif

int main(int argc, char** argv) {
  const Scene scenes[] = {
      SCENE(modes),      SCENE(exchanges),  SCENE(completions), SCENE(disorder),
      SCENE(overtaking), SCENE(persistent), SCENE(probes),      SCENE(cancelled),
      SCENE(freed),      SCENE(nobody),     SCENE(callbacks),
#if MPI_VERSION >= 4
      SCENE(version_4),
#endif
      SCENE(pauses),
  };
  const int level = getenv("THREADED") != NULL ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  return play(scenes, COUNT(scenes), level, argc, argv);
}
