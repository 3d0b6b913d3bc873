// fuzzer --parser=NAME [libFuzzer's options and folders]

#include <sched.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/parsers.h"

namespace {

const furrow::fuzz::Parser* chosen = nullptr;

// Then a reading starts no threads, which are slow under a sanitizer and blur the coverage.
void stay_on_one_core() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  for (int at = 1; at < *count; ++at) {
    for (const furrow::fuzz::Parser& parser : furrow::fuzz::kParsers) {
      if ((*words)[at] == "--parser=" + std::string(parser.name)) chosen = &parser;
    }
  }
  if (chosen == nullptr) {
    std::fputs("fuzzer: give --parser=NAME, with a name in tests/fuzz/parsers.h\n", stderr);
    std::exit(2);
  }
  unsetenv("DEBUGINFOD_URLS");  // a ring's made-up build ids are not to be asked of a server
  stay_on_one_core();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t count) {
  chosen->parse({reinterpret_cast<const char*>(bytes), count});
  return 0;
}
