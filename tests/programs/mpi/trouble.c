// What goes wrong between two ranks. Rank 1 prints what its library answers.
#include <signal.h>

#include "scenes.h"

static char out[64];
static char in[2][64];
static MPI_Request requests[2];
static int handled;

static void count_error(MPI_Comm* comm, int* error, ...) {
  (void)comm, (void)error;
  ++handled;
}

static void handle_errors_of(MPI_Comm comm) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
}

static void show(int error) {
  MPI_Error_class(error, &error);
  if (rank == 1) printf("class %d, %d handled\n", error, handled);
}

// MPI_COMM_WORLD's errors stay fatal, so a careless question about a datatype would end the job.
static void refusals(void) {
  MPI_Comm copy;
  MPI_Datatype uncommitted;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  handle_errors_of(copy);
  if (rank == 1) {
    show(MPI_Send(out, 1, MPI_BYTE, 7, 0, copy));
    show(MPI_Send(out, -1, MPI_BYTE, 0, 0, copy));
    show(MPI_Send(out, 1, MPI_BYTE, 0, -5, copy));
    show(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, copy));
    show(MPI_Send(out, 1, uncommitted, 0, 0, copy));
    show(MPI_Irecv(in, 1, MPI_BYTE, 7, 0, copy, requests));
    show(MPI_Bcast(out, 1, MPI_BYTE, 7, copy));
    show(MPI_Send(out, 3, MPI_BYTE, 0, 0, copy));
  } else {
    MPI_Recv(in, 3, MPI_BYTE, 1, 0, copy, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(copy);
}

static void nulls(void) {
  handle_errors_of(WORLD);
  handle_errors_of(MPI_COMM_SELF);
  show(MPI_Barrier(MPI_COMM_NULL));
  show(MPI_Wait(NULL, MPI_STATUS_IGNORE));
  show(MPI_Waitall(-1, requests, MPI_STATUSES_IGNORE));
  show(MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE));
  show(MPI_Request_free(NULL));
  show(MPI_Comm_dup(WORLD, NULL));
}

static void truncation(void) {
  handle_errors_of(WORLD);
  handle_errors_of(MPI_COMM_SELF);
  for (int bytes = 10; rank == 0 && bytes < 16; ++bytes)
    MPI_Send(out, bytes, MPI_BYTE, 1, 1, WORLD);
  MPI_Barrier(WORLD);
  if (rank == 0) return;
  show(MPI_Recv(in, 1, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE));

  MPI_Irecv(in[0], 64, MPI_BYTE, 0, 1, WORLD, &requests[0]);
  MPI_Irecv(in[1], 1, MPI_BYTE, 0, 1, WORLD, &requests[1]);
  show(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));

  MPI_Irecv(in[0], 1, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
  show(MPI_Recv(in[1], 64, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE));
  show(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
  show(MPI_Recv(in[1], 64, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE));
}

// With no statuses, Open MPI 5.0 overlooks a truncation that came before the call.
static void early_truncation(void) {
  handle_errors_of(WORLD);
  for (int is_persistent = 0; is_persistent < 2; ++is_persistent) {
    for (int at = 0; at < 2; ++at) {
      const int room = at == is_persistent ? 1 : 64;
      if (rank == 0) {
        MPI_Send(out, 20 + at, MPI_BYTE, 1, 4, WORLD);
      } else if (is_persistent) {
        MPI_Recv_init(in[at], room, MPI_BYTE, MPI_ANY_SOURCE, 4, WORLD, &requests[at]);
        MPI_Start(&requests[at]);
      } else {
        MPI_Irecv(in[at], room, MPI_BYTE, MPI_ANY_SOURCE, 4, WORLD, &requests[at]);
      }
    }
    MPI_Barrier(WORLD);  // whose message cannot overtake them
    if (rank == 1) show(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
  }
}

static void abandoned(void) {
  if (rank == 1) {
    MPI_Irecv(in[0], 64, MPI_BYTE, 0, 2, WORLD, requests);
    MPI_Request_free(requests);
  }
  MPI_Barrier(WORLD);
  for (int bytes = 1; rank == 0 && bytes <= 2; ++bytes) MPI_Send(out, bytes, MPI_BYTE, 1, 2, WORLD);
  if (rank == 1) MPI_Recv(in[1], 64, MPI_BYTE, 0, 2, WORLD, MPI_STATUS_IGNORE);
}

// Rank 0 is left waiting for an answer.
static void leave_in_the_lurch(void) {
  if (rank == 0)
    MPI_Sendrecv(out, 5, MPI_BYTE, 1, 3, in, 5, MPI_BYTE, 1, 3, WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Recv(in, 5, MPI_BYTE, 0, 3, WORLD, MPI_STATUS_IGNORE);
}

static void aborts(void) {
  leave_in_the_lurch();
  MPI_Abort(WORLD, 7);
}

static void dies(void) {
  leave_in_the_lurch();
  raise(SIGKILL);
}

int main(int argc, char** argv) {
  const Scene scenes[] = {
      SCENE(refusals),  SCENE(nulls),  SCENE(truncation), SCENE(early_truncation),
      SCENE(abandoned), SCENE(aborts), SCENE(dies)};
  return play(scenes, COUNT(scenes), MPI_THREAD_SINGLE, argc, argv);
}
