/* Two functions with a task loop each. GROUP is a clause for both. */

static volatile int cells[2][40];

#define FILL(name, row, tasks)                           \
  __attribute__((noinline)) static void name(void) {     \
    PRAGMA(omp taskloop num_tasks(tasks) GROUP)          \
    for (int at = 0; at < 40; ++at) cells[row][at] = at; \
    cells[row][0] = 0;                                   \
  }
#define EXPANDED(text) _Pragma(#text)
#define PRAGMA(text) EXPANDED(text)

FILL(few, 0, 4)
FILL(many, 1, 35)

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    few();
    many();
  }
  return 0;
}
