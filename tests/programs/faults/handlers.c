/* Records from signal handlers. With an argument, a timer's handler leaves by siglongjmp that many
   times. Without, the thread's first call is made by the handler of a crash, on a small stack. */

#include <rocprofiler-sdk-roctx/roctx.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static sigjmp_buf way_out;

static void jump_out(int signal) {
  roctxMarkA("handler");
  siglongjmp(way_out, signal);
}

static void jump(int times) {
  signal(SIGALRM, jump_out);
  for (volatile int done = 0; done < times; ++done) {
    if (sigsetjmp(way_out, 1) != 0) continue;
    const struct itimerval once = {{0, 0}, {0, 200}};
    setitimer(ITIMER_REAL, &once, NULL);
    for (;;) {
      roctxRangePushA("interrupted");
      roctxRangePop();
    }
  }
  for (int done = 0; done < 1000; ++done) roctxMarkA("after");
  puts("went on");
}

static void say_last_words(int signal) {
  roctxRangePushA("last words");
  raise(signal);
}

static void crash(void) {
  static char memory[32 << 10];
  const stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
  const struct sigaction action = {.sa_handler = say_last_words,
                                   .sa_flags = SA_ONSTACK | SA_RESETHAND};
  sigaltstack(&stack, NULL);
  sigaction(SIGSEGV, &action, NULL);
  raise(SIGSEGV);
}

int main(int argc, char** argv) {
  if (argc == 1) crash();
  jump(atoi(argv[1]));
  return 0;
}
