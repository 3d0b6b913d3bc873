/* Offloads to the host's own device: 4,000 bytes go there, and 2,000 come back. */

#include <stdio.h>

int main(void) {
  int in[1000];
  int out[500];
  for (int at = 0; at < 1000; ++at) in[at] = at;
#pragma omp target map(to : in) map(from : out)
  for (int at = 0; at < 500; ++at) out[at] = in[2 * at];
  return out[499] == 998 ? 0 : 1;
}
