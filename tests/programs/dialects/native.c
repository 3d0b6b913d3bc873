/* What could go wrong with ring writes that are inlined into a program. */
#include <dlfcn.h>
#include <furrow/instrumentation.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef PLUGIN
void run(void) {
  for (int round = 0; round < 5; ++round) {
    FURROW_TRACE_SCOPE(PLUGIN, 0);
  }
}
#else
#include "scenario.h"

static void ranges(int count) {
  for (int done = 0; done < count; ++done) {
    FURROW_TRACE_SCOPE("literal", 0);
  }
}

static void* many_ranges(void* unused) {
  ranges(200000);
  return unused;
}

static void threads(void) {
  pthread_t all[4];
  for (int at = 0; at < 4; ++at) pthread_create(&all[at], NULL, many_ranges, NULL);
  for (int at = 0; at < 4; ++at) pthread_join(all[at], NULL);
}

/* Other names take over every slot. */
static void evicted(void) {
  ranges(5);
  for (int number = 0; number < 10000; ++number) {
    char name[16];
    snprintf(name, sizeof name, "%d", number);
    FURROW_TRACE_SCOPE(name, 0);
    ranges(1);
  }
}

static void paused(void) {
  ranges(5);
  roctxProfilerPause(0);
  traceRangeStart("literal", 0);
  roctxProfilerResume(0);
  ranges(5);
  traceRangeEnd();
  ranges(5);
  traceRangeEnd();
}

static void forked(void) {
  ranges(5);
  if (fork() == 0) {
    ranges(7);
    _exit(0);
  }
  wait(NULL);
}

static void killed(void) {
  ranges(5);
  traceRangeStart("literal", 0);
  raise(SIGKILL);
}

static void pending_error(void) {
  if (dlopen("/no/such/library", RTLD_NOW) == NULL) traceMark("failed");
  puts(dlerror());
}

static void plugins(void) {
  const char* variables[] = {"FIRST", "SECOND"};
  for (int at = 0; at < 2; ++at) {
    void* plugin = dlopen(getenv(variables[at]), RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "run"))();
    dlclose(plugin);
  }
}

int main(int argc, char** argv) {
  const struct scenario all[] = {
      SCENARIO(threads), SCENARIO(evicted), SCENARIO(paused),        SCENARIO(forked),
      SCENARIO(killed),  SCENARIO(plugins), SCENARIO(pending_error), {0}};
  (void)argc;
  return run_scenarios(all, argv + 1);
}
#endif
