// A server that forks for each request, and does nothing else. Usage: fork_loop REQUESTS

#include <rocprofiler-sdk-roctx/roctx.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (long left = std::strtol(argv[1], nullptr, 10); left > 0; --left) {
    roctxRangePushA("request");
    const pid_t child = fork();
    if (child == 0) {
      roctxRangePushA("answer");
      roctxRangePop();
      _exit(0);
    }
    if (child < 0 || waitpid(child, nullptr, 0) != child) return 1;
    roctxRangePop();
  }
}
