/* The ways to start a process and to change one's own. The argument names one. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char* again_as_child[] = {NULL, "child", NULL};
static atomic_int has_forked;

static void* range(void* name) {
  roctxRangePushA(name);
  roctxRangePop();
  return NULL;
}

static void range_in_thread(char* name) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, range, name);
  pthread_join(thread, NULL);
}

static void print_status(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  printf("status %d\n", status);
}

static void child(void) {
  range("child");
  _exit(3);
}

/* So that a fork finds threads in every stage of their life. */
static void* churn(void* unused) {
  for (int done = 0; done < 50; ++done) range_in_thread("churn");
  while (!has_forked) range("busy");
  return unused;
}

static void fork_among_threads(void) {
  pthread_t threads[2];
  for (int at = 0; at < 2; ++at) pthread_create(&threads[at], NULL, churn, NULL);
  for (int done = 0; done < 20; ++done) {
    const pid_t pid = fork();
    if (pid == 0) child();
    print_status(pid);
  }
  has_forked = 1;
  for (int at = 0; at < 2; ++at) pthread_join(threads[at], NULL);
}

static void fork_with_no_handlers(void) {
  const pid_t pid = _Fork();
  if (pid == 0) child();
  print_status(pid);
}

static void vfork_and_exec(void) {
  const pid_t pid = vfork();
  if (pid == 0) {
    execv(again_as_child[0], again_as_child);
    _exit(1);
  }
  print_status(pid);
}

static void spawn(void) {
  pid_t pid = 0;
  posix_spawn(&pid, again_as_child[0], NULL, NULL, again_as_child, environ);
  print_status(pid);
}

/* Its output is still open, so that whoever reads that waits for it. */
static void daemonise(void) {
  if (daemon(0, 1) != 0) exit(1);
  umask(0777);
  usleep(50000);
  range_in_thread("daemon");
  puts("in the background");
}

static void close_all(void) {
  closefrom(STDERR_FILENO + 1);
  close(STDIN_FILENO);
  range_in_thread("closed");
  for (int count = 0; count < 2; ++count) printf("descriptor %d\n", open("/dev/null", O_RDONLY));
  spawn();
}

static void clear_environment(void) {
  clearenv();
  range_in_thread("cleared");
  fork_with_no_handlers();
}

static void spawn_with_no_environment(void) {
  clearenv();
  spawn();
}

static void overflow(void) {
  volatile char* bytes = malloc(1);
  roctxRangePushA("overflow");
  bytes[1] = 0;
}

#define WAY(function) {#function, function}
static const struct {
  const char* name;
  void (*go)(void);
} kWays[] = {WAY(fork_among_threads),
             WAY(fork_with_no_handlers),
             WAY(vfork_and_exec),
             WAY(spawn),
             WAY(daemonise),
             WAY(close_all),
             WAY(clear_environment),
             WAY(spawn_with_no_environment),
             WAY(overflow)};

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "child") == 0) child();
  again_as_child[0] = argv[0];
  setvbuf(stdout, NULL, _IOLBF, 0);
  roctxRangePushA("main");
  for (size_t at = 0; at < sizeof kWays / sizeof *kWays; ++at) {
    if (strcmp(argv[1], kWays[at].name) == 0) kWays[at].go();
  }
  range("after");
  printf("level %d\n", roctxRangePop());
  return 0;
}
