/* For every back end, as C and as C++. */
#include <furrow/instrumentation.h>
#include <stdio.h>

static int step(int number) {
  FURROW_TRACE_SCOPE("step", 0);
  traceSubRangeStart("force", 0);
  traceSubRangeEnd();
  if (number % 2 == 0) return 0;
  FURROW_TRACE_SUB_SCOPE("update", 1);
  return 1;
}

int main(void) {
  int updates = 0;
  for (int number = 0; number < 100; ++number) updates += step(number);
  for (int number = 0; number < 30; ++number) {
    static char name[16];
    snprintf(name, sizeof name, "part %d", number / 10);
    traceRangeStart(name, -1);
    traceRangeEnd();
  }
  traceMark("done");
  traceCounter("energy", -2.5);
  printf("%d\n", updates);
  return 0;
}
