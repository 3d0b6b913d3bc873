// Two library calls that do nothing.
#include <rocprofiler-sdk-roctx/roctx.h>

int roctxRangePushA(const char* /*message*/) { return 0; }
int roctxRangePop() { return 0; }
