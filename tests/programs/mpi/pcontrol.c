/* The count of each broadcast tells which were recorded. Levels above 1 change nothing. */
#include <mpi.h>
#ifdef MARKS
#include <rocprofiler-sdk-roctx/roctx.h>
#endif

static void step(int count) {
  int numbers[8] = {0};
  MPI_Bcast(numbers, count, MPI_INT, 0, MPI_COMM_WORLD);
#ifdef MARKS
  roctxMarkA((char[]){(char)('0' + count), '\0'});
#endif
}

int main(void) {
  MPI_Init(0, 0);
  step(1);
  MPI_Pcontrol(2);
  step(2);
  MPI_Pcontrol(0);
  step(3);
  MPI_Pcontrol(2, "with more", 0.5);
  step(4);
  MPI_Pcontrol(1);
  step(5);
  MPI_Pcontrol(-1);
  step(6);
  return MPI_Finalize();
}
