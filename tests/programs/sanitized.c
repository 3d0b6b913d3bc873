// Has defaults of its own for AddressSanitizer, which hide Furrow's.
#include <stdio.h>
#include <stdlib.h>

const char* __asan_default_options(void) { return "detect_leaks=0"; }

int main(void) {
  const char* options = getenv("ASAN_OPTIONS");
  printf("[%s]\n", options != NULL ? options : "unset");
  return 0;
}
