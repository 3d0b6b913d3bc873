/* Runs the functions that the arguments name. */
#include <stdio.h>
#include <string.h>

struct scenario {
  const char* name;
  void (*run)(void);
};

#define SCENARIO(function) {#function, function}

static int run_scenarios(const struct scenario* all, char** names) {
  for (; *names != NULL; ++names) {
    const struct scenario* found = all;
    while (found->name != NULL && strcmp(found->name, *names) != 0) ++found;
    if (found->name == NULL) return 99;
    found->run();
  }
  return 0;
}
