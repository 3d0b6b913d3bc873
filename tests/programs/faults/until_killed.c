/* Records until its input is closed: two threads flood their rings, and the main one starts threads
   and processes with ever new names. Each sort counts its finished calls in the file `progress`.
   The output depends on nothing but what the calls return. */

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum Sort { kFirstFlood, kSecondFlood, kThreads, kChildren, kSorts };
enum { kPrintedSteps = 20 };

static const char* const kNames[kSorts] = {"first", "second", "thread", "child"};
static volatile uint64_t* calls;
static atomic_int is_over;
static atomic_int wrong_levels;
static int step;

static void push(enum Sort sort, const char* name, int level) {
  if (roctxRangePushA(name) != level) ++wrong_levels;
  ++calls[sort];
}

static void pop(enum Sort sort, int level) {
  if (roctxRangePop() != level) ++wrong_levels;
  ++calls[sort];
}

static void* flood(void* which) {
  const enum Sort sort = (enum Sort)(uintptr_t)which;
  while (!is_over) {
    push(sort, kNames[sort], 0);
    push(sort, kNames[sort], 1);
    pop(sort, 1);
    pop(sort, 0);
    if (calls[sort] % 20000 == 0) usleep(1000);
  }
  return NULL;
}

static void* visit(void* which) {
  const enum Sort sort = (enum Sort)(uintptr_t)which;
  char name[32];
  snprintf(name, sizeof name, "%s %d", kNames[sort], step);
  push(sort, name, 0);
  pop(sort, 0);
  return NULL;
}

static int input_is_closed(void) {
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 2) > 0;
}

int main(void) {
  const int file = open("progress", O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, kSorts * sizeof *calls) != 0) return 1;
  calls = mmap(NULL, kSorts * sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts("started");

  pthread_t floods[2];
  pthread_create(&floods[0], NULL, flood, (void*)kFirstFlood);
  pthread_create(&floods[1], NULL, flood, (void*)kSecondFlood);
  for (; !input_is_closed() || step < kPrintedSteps; ++step) {
    pthread_t thread = 0;
    pthread_create(&thread, NULL, visit, (void*)kThreads);
    pthread_join(thread, NULL);
    if (fork() == 0) {
      visit((void*)kChildren);
      _exit(wrong_levels);
    }
    int status = 0;
    wait(&status);
    if (step < kPrintedSteps || status != 0) printf("step %d: status %d\n", step, status);
  }
  is_over = 1;
  pthread_join(floods[0], NULL);
  pthread_join(floods[1], NULL);
  printf("%d wrong levels\n", wrong_levels);
  return 7;
}
