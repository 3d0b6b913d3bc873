// MPICH spins while it waits, and has no setting against it. Ranks that share a core would each
// take a whole time slice for every message.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

static unsigned (*next_progress)(void* worker);

__attribute__((constructor)) static void find_next(void) {
  *(void**)&next_progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
}

unsigned ucp_worker_progress(void* worker) {
  const unsigned done = next_progress(worker);
  if (done == 0) sched_yield();
  return done;
}

// Over TCP, MPI_Finalize can wait for ever for a peer that has done with this and stopped
// listening.
void* ucp_disconnect_nb(void* endpoint) {
  (void)endpoint;
  return NULL;
}
