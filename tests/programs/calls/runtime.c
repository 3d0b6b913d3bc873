/* Stands for every one of AMD's runtimes. It exports each operation as they do. */
#include "every_call.h"

#define WITH_RESULT(...) __VA_ARGS__
#define NO_RESULT(...)
#define OPERATION(kind, name, symbol, if_result, Result, retval, parameters, declared, passed, \
                  each)                                                                        \
  Result symbol parameters {                                                                   \
    LINE("arrived", name, each(SHOW))                                                          \
    if_result(Result answer; FILL(answer) LINE("returned", name, SHOW(answer)) return answer;) \
  }
#include "operations.h"

/* Not an operation: a function that is newer than Furrow, and one that calls its own library. */
void newer(void) { puts("arrived newer"); }
void inner_calls(void) {
  hipDeviceSynchronize();
  ncclGroupStart();
}
