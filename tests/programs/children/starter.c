/* Starts a program twice in each of the given ways, and prints how that went.

   Usage: starter PROGRAM ENVIRONMENT WAY...
   ENVIRONMENT is "same", "none", or the name of a variable to leave out. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OLD_SPAWN
__asm__(".symver posix_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver posix_spawnp, posix_spawnp@GLIBC_2.2.5");
#endif

static char* program;
static char* words[] = {"child", "one", "two words", NULL};
static char** given; /* for the calls that take an environment, while `environ` stays whole */
static const char* way;

static int is(const char* name) { return strcmp(way, name) == 0; }

static void exec_and_exit(int unused) {
  (void)unused;
  execve(program, words, given);
  _exit(errno);
}

static void exec_in_child(void) {
  if (is("execve")) execve(program, words, given);
  if (is("execvpe")) execvpe(program, words, given);
  if (is("execle")) execle(program, words[0], words[1], words[2], NULL, given);
  if (is("fexecve")) fexecve(open(program, O_PATH), words, given);
  if (is("execveat")) execveat(open("/", O_PATH), program + 1, words, given, 0);
  if (is("wild_path")) execve((char*)8192, words, given);
  if (is("wild_environment")) execve(program, words, (char*[]){"A=b", (char*)8192, NULL});
  if (is("too_long")) {
    words[1] = memset(calloc(1, 1 << 20), 'x', (1 << 20) - 1);
    execve(program, words, given);
  }
  if (is("handler")) {
    sigaltstack(&(stack_t){.ss_sp = malloc(SIGSTKSZ), .ss_size = SIGSTKSZ}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exec_and_exit, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
  }
  environ = given;
  if (is("execv")) execv(program, words);
  if (is("execvp")) execvp(program, words);
  if (is("execl")) execl(program, words[0], words[1], words[2], NULL);
  if (is("execlp")) execlp(program, words[0], words[1], words[2], NULL);
  if (is("system")) _exit(WEXITSTATUS(system(program)));
  if (is("popen")) _exit(WEXITSTATUS(pclose(popen(program, "w"))));
  _exit(errno);
}

static int start(void) {
  pid_t pid = 0;
  int error = 0;
  if (is("posix_spawn")) {
    error = posix_spawn(&pid, program, NULL, NULL, words, given);
  } else if (is("posix_spawnp")) {
    error = posix_spawnp(&pid, program, NULL, NULL, words, given);
  } else if (is("spawn_there")) {
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0) return errno;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, "there");
    error = posix_spawn(&pid, program, &actions, NULL, words, given);
    close(ends[1]);
  } else if (is("vfork")) {
    if ((pid = vfork()) == 0) exec_and_exit(0);
  } else if ((pid = fork()) == 0) {
    exec_in_child();
  }
  int status = 0;
  if (error == 0) waitpid(pid, &status, 0);
  return error != 0 ? error : WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int main(int argc, char** argv) {
  program = argv[1];
  given = calloc(4096, sizeof(char*));
  for (char **from = environ, **to = given; *from != NULL && strcmp(argv[2], "none") != 0; ++from) {
    if (strncmp(*from, argv[2], strlen(argv[2])) != 0) *to++ = *from;
  }
  for (int at = 3; at < argc; ++at) {
    way = argv[at];
    for (int round = 0; round < 2; ++round) {
      printf("%s: %d\n", way, start());
      fflush(stdout);
    }
  }
  return 0;
}
