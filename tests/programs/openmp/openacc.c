#include <stdio.h>

int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int at = 0; at < 10; ++at) sum += at;
  printf("%d\n", sum);
  return 0;
}
