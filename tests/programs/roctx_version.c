#include <roctracer/roctx.h>
#include <stdio.h>

int main(void) { return printf("%u.%u\n", roctx_version_major(), roctx_version_minor()) < 0; }
