// A program of scenes, each inside a ROCTx range of its name. It plays those that its arguments
// name, or else all.
#pragma once

#include <mpi.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define SCENE(name) {#name, name}
#define COUNT(array) (int)(sizeof array / sizeof *array)

typedef struct {
  const char* name;
  void (*play)(void);
} Scene;

static int rank;
static int size;

static int play(const Scene* scenes, int count, int level, int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, level, &provided);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  for (int scene = 0; scene < count; ++scene) {
    int is_wanted = argc == 1;
    for (int at = 1; at < argc; ++at) is_wanted |= strcmp(argv[at], scenes[scene].name) == 0;
    if (!is_wanted) continue;
    roctxRangePush(scenes[scene].name);
    scenes[scene].play();
    roctxRangePop();
    MPI_Barrier(WORLD);
  }
  MPI_Finalize();
  return provided < level;
}
