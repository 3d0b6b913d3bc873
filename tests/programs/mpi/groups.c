// Collectives, communicators, windows and files, on three ranks.
#include "scenes.h"

static int out[64];
static int in[64];
static const int kOneMoreEach[] = {1, 2, 3};
static const int kPlaces[] = {0, 16, 32};
static MPI_Request request;

// The blocking form, and then the other.
#define BOTH(blocking, other, ...)    \
  MPI_##blocking(__VA_ARGS__);        \
  MPI_##other(__VA_ARGS__, &request); \
  MPI_Wait(&request, MPI_STATUS_IGNORE)

static void collectives(void) {
  const int own = rank + 1;
  const int all_own[] = {own, own, own};
  const MPI_Datatype mixed[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
  const MPI_Datatype all_mine[] = {mixed[rank], mixed[rank], mixed[rank]};
  // Arguments that count only at the root.
  const int* const counts = rank == 1 ? kOneMoreEach : NULL;
  const MPI_Datatype type = rank == 1 ? MPI_INT : MPI_DATATYPE_NULL;
  BOTH(Barrier, Ibarrier, WORLD);
  BOTH(Bcast, Ibcast, in, 2, MPI_INT, 1, WORLD);
  BOTH(Reduce, Ireduce, out, in, 2, MPI_INT, MPI_SUM, 1, WORLD);
  BOTH(Allreduce, Iallreduce, MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
  BOTH(Scan, Iscan, out, in, 2, MPI_INT, MPI_SUM, WORLD);
  BOTH(Exscan, Iexscan, out, in, 2, MPI_INT, MPI_SUM, WORLD);
  BOTH(Reduce_scatter, Ireduce_scatter, out, in, kOneMoreEach, MPI_INT, MPI_SUM, WORLD);
  BOTH(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
  BOTH(Gather, Igather, rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? 0 : 2, MPI_INT, in, 2, type, 1,
       WORLD);
  BOTH(Gatherv, Igatherv, out, own, MPI_INT, in, counts, kPlaces, type, 1, WORLD);
  BOTH(Scatter, Iscatter, out, 2, type, in, 2, MPI_INT, 1, WORLD);
  BOTH(Scatterv, Iscatterv, out, counts, kPlaces, type, rank == 1 ? MPI_IN_PLACE : in,
       rank == 1 ? 0 : own, MPI_INT, 1, WORLD);
  BOTH(Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  BOTH(Allgatherv, Iallgatherv, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, kOneMoreEach, kPlaces,
       MPI_INT, WORLD);
  BOTH(Alltoall, Ialltoall, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
  BOTH(Alltoallv, Ialltoallv, out, kOneMoreEach, kPlaces, MPI_INT, in, all_own, kPlaces, MPI_INT,
       WORLD);
  BOTH(Alltoallw, Ialltoallw, out, kOneMoreEach, kPlaces, mixed, in, all_own, kPlaces, all_mine,
       WORLD);
}

// A line of three; a star around rank 0; and arrows from rank 0 to the others.
static void neighbors(void) {
  const int twos[] = {2, 2};
  const MPI_Aint places[] = {0, 16};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  MPI_Comm line, star, arrows;
  MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
  MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &star);
  MPI_Dist_graph_create_adjacent(WORLD, rank != 0, (int[]){0}, twos, rank == 0 ? 2 : 0,
                                 (int[]){1, 2}, twos, MPI_INFO_NULL, 0, &arrows);
  BOTH(Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, line);
  BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, MPI_INT, in, twos, kPlaces, MPI_INT,
       star);
  BOTH(Neighbor_alltoall, Ineighbor_alltoall, out, 2, MPI_INT, in, 2, MPI_INT, arrows);
  BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, kPlaces, MPI_INT, in, twos, kPlaces,
       MPI_INT, line);
  BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, places, types, in, twos, places, types,
       star);
}

// Sends the world's rank, as a count of bytes, to the next one. Then frees the communicator.
static void use(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) return;
  int own = 0;
  int count = 0;
  MPI_Comm_rank(comm, &own);
  MPI_Comm_size(comm, &count);
  MPI_Sendrecv(out, rank, MPI_BYTE, (own + 1) % count, 0, in, 9, MPI_BYTE, MPI_ANY_SOURCE, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Barrier(comm);
  MPI_Comm_free(&comm);
}

static void communicators(void) {
  MPI_Comm made, grid;
  MPI_Group all, pair;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 2, (int[]){2, 0}, &pair);
  for (int round = 0; round < 2; ++round) {
    MPI_Comm_dup(WORLD, &made);
    use(made);
    if (rank == 1) continue;
    MPI_Comm_create_group(WORLD, pair, 5, &made);
    use(made);
  }
  MPI_Comm_idup(WORLD, &made, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  use(made);
  MPI_Comm_split(WORLD, rank % 2, -rank, &made);
  use(made);
  MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &made);
  use(made);
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &made);
  use(made);
  MPI_Comm_create(WORLD, pair, &made);
  use(made);
  MPI_Cart_create(WORLD, 2, (int[]){1, 3}, (int[]){0, 0}, 0, &grid);
  MPI_Cart_sub(grid, (int[]){1, 0}, &made);
  use(made);
}

// Ranks 2 and 0 on one side, and rank 1 on the other.
static void two_groups(void) {
  MPI_Comm side, bridge, copy, merged;
  MPI_Comm_split(WORLD, rank % 2, -rank, &side);
  MPI_Intercomm_create(side, 0, WORLD, rank == 1 ? 2 : 1, 6, &bridge);
  MPI_Comm_dup(bridge, &copy);
  if (rank == 1) MPI_Send(out, 1, MPI_INT, 1, 0, copy);
  if (rank == 0) MPI_Recv(in, 1, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE);
  MPI_Bcast(in, 2, MPI_INT, (int[]){MPI_ROOT, 1, MPI_PROC_NULL}[rank], bridge);
  MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, rank == 1 ? MPI_ROOT : 0, bridge);
  MPI_Intercomm_merge(bridge, rank == 1, &merged);
  use(merged);
}

// They are over at once, and may get the same request.
static void alone(void) {
  MPI_Request both[2];
  MPI_Ibarrier(MPI_COMM_SELF, &both[0]);
  MPI_Ibarrier(MPI_COMM_SELF, &both[1]);
  MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
}

// The window's ranks are the world's in reverse. Rank 0 acts on rank 2.
static void windows(void) {
  MPI_Comm reversed;
  MPI_Win window;
  void* base = NULL;
  MPI_Comm_split(WORLD, 0, -rank, &reversed);
  MPI_Win_allocate(256, 4, MPI_INFO_NULL, reversed, &base, &window);
  MPI_Win_fence(0, window);
  if (rank == 0) {
    MPI_Put(out, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Get(in, 2, MPI_INT, 0, 8, 2, MPI_INT, window);
    MPI_Accumulate(out, 3, MPI_INT, 0, 16, 3, MPI_INT, MPI_SUM, window);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Rput(out, 4, MPI_INT, 0, 0, 4, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Get_accumulate(out, 5, MPI_INT, in, 5, MPI_INT, 0, 8, 5, MPI_INT, MPI_SUM, window);
    MPI_Fetch_and_op(NULL, in + 8, MPI_INT, 0, 16, MPI_NO_OP, window);
    MPI_Compare_and_swap(out, out + 2, in + 10, MPI_LONG, 0, 24, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Win_free(&window);
}

static void files(void) {
  MPI_File file;
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 16 * rank, out, 4, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iread_at(file, 16 * rank, in, 2, MPI_INT, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_read(file, in, 3, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

static void persistent(void) {
  MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
  for (int round = 0; round < 2; ++round) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);
}

int main(int argc, char** argv) {
  const Scene scenes[] = {SCENE(collectives), SCENE(neighbors), SCENE(communicators),
                          SCENE(two_groups),  SCENE(alone),     SCENE(windows),
                          SCENE(files),       SCENE(persistent)};
  return play(scenes, COUNT(scenes), MPI_THREAD_SINGLE, argc, argv);
}
