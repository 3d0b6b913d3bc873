// Does what its arguments say, in order, with the signals and descriptors that it was given.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

static void announce(int number) {
  char line[] = "got 00\n";
  line[4] += number / 10;
  line[5] += number % 10;
  if (write(STDOUT_FILENO, line, strlen(line)) < 0) _exit(1);
}

static void show_inheritance(void) {
  for (int which = ITIMER_REAL; which <= ITIMER_PROF; ++which) {
    struct itimerval timer;
    getitimer(which, &timer);
    printf("timer %d %ld\n", timer.it_value.tv_sec > 0, (long)timer.it_interval.tv_sec);
  }
  int on_death = 0;
  int is_subreaper = 0;
  prctl(PR_GET_PDEATHSIG, &on_death);
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  printf("on death %d, subreaper %d\n", on_death, is_subreaper);
}

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  char line[100];
  for (int at = 1; at < argc; ++at) {
    const char* word = argv[at];
    if (!strcmp(word, "say")) puts(argv[++at]);
    if (!strcmp(word, "pid")) printf("%d\n", getpid());
    if (!strcmp(word, "read") && fgets(line, sizeof line, stdin)) printf("read %s", line);
    if (!strcmp(word, "raise")) raise(atoi(argv[++at]));
    if (!strcmp(word, "catch")) signal(atoi(argv[++at]), announce);
    if (!strcmp(word, "ignore")) signal(atoi(argv[++at]), SIG_IGN);
    if (!strcmp(word, "to-parent")) kill(getppid(), atoi(argv[++at]));
    if (!strcmp(word, "to-group")) kill(0, atoi(argv[++at]));
    if (!strcmp(word, "on-death")) prctl(PR_SET_PDEATHSIG, atoi(argv[++at]));
    if (!strcmp(word, "own-group")) setpgid(0, 0);
    if (!strcmp(word, "close")) close(atoi(argv[++at]));
    if (!strcmp(word, "inheritance")) show_inheritance();
    if (!strcmp(word, "exit")) return atoi(argv[++at]);
  }
  return 0;
}
