// Two builds differ only in NAME.
__attribute__((noipa)) void NAME(void) {
  for (volatile int turn = 0; turn < 200000; ++turn) continue;
}

void work(void) { NAME(); }
