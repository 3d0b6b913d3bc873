// Passes 8 bytes on as fast as it can: between two ranks, or from one rank to itself.
#include <mpi.h>

#include <string_view>

#include "timed_loop.h"

namespace {

// These return how many calls were made one after another.
uint64_t ping_pong(int rank) {
  double value = 0;
  if (rank == 0) MPI_Send(&value, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(&value, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  return 4;
}

uint64_t to_itself(int /*rank*/) {
  double out = 0;
  double in = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
  MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return 3;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s CALLS 1 plain|threaded\n", argv[0]);
    return 2;
  }
  const uint64_t wanted = std::stoull(argv[1]);
  const bool is_threaded = argv[3] == std::string_view("threaded");
  int provided = 0;
  int rank = 0;
  int size = 0;
  MPI_Init_thread(&argc, &argv, is_threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const auto round = size == 1 ? to_itself : ping_pong;
  round(rank);

  const int64_t began = now_ns(CLOCK_MONOTONIC);
  const int64_t cpu_began = now_ns(CLOCK_THREAD_CPUTIME_ID);
  uint64_t calls = 0;
  while (calls < wanted) calls += round(rank);
  if (rank == 0) {
    std::printf("{\"ranges\": %lu, \"wall_ns\": %ld, \"loop_cpu_ns\": %ld}\n", calls,
                now_ns(CLOCK_MONOTONIC) - began, now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_began);
  }
  return MPI_Finalize();
}
