/* For test programs that check the SDK from inside. */
#ifndef FURROW_TEST_CHECK_H
#define FURROW_TEST_CHECK_H

#include <rocprofiler-sdk-roctx/roctx.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#include <stdio.h>
#include <unistd.h>

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
      _exit(70);                                                              \
    }                                                                         \
  } while (0)

#define OK(call) CHECK((call) == ROCPROFILER_STATUS_SUCCESS)
#define FAILS(status, call) CHECK((call) == ROCPROFILER_STATUS_ERROR_##status)

#endif
