/* Two threads open and close ranges for ever. Each counts its finished calls in a mapped file. */

#include <fcntl.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct Progress {
  roctx_thread_id_t tid;
  volatile uint64_t calls;
};

static pthread_barrier_t started;

static void* work(void* shared) {
  struct Progress* progress = shared;
  roctxGetThreadId(&progress->tid);
  roctxRangePushA("life");
  pthread_barrier_wait(&started);
  for (;;) {
    roctxRangePushA("outer");
    ++progress->calls;
    roctxRangePushA("inner");
    ++progress->calls;
    roctxRangePop();
    ++progress->calls;
    roctxRangePop();
    ++progress->calls;
  }
  return NULL;
}

int main(void) {
  enum { kThreads = 2, kBytes = kThreads * sizeof(struct Progress) };
  const int file = open("progress", O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, kBytes) != 0) return 1;
  struct Progress* progress = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

  pthread_barrier_init(&started, NULL, kThreads + 1);
  pthread_t threads[kThreads];
  for (int at = 0; at < kThreads; ++at) pthread_create(&threads[at], NULL, work, &progress[at]);
  pthread_barrier_wait(&started);
  printf("%d\n", getpid());
  fflush(stdout);
  return pthread_join(threads[0], NULL);
}
