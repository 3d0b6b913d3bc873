// The least that a tracer on CUPTI can do: it has calls and work recorded, and writes the buffers
// as they come to the file that BENCH_OUTPUT names. For CUDA_INJECTION64_PATH.
#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace {

FILE* output = nullptr;

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  std::fprintf(stderr, "CUPTI gave error %d\n", static_cast<int>(result));
  std::_Exit(1);
}

void lend(uint8_t** buffer, size_t* bytes, size_t* most_records) {
  *bytes = 4 << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void take(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
          size_t used_bytes) {
  std::fwrite(buffer, 1, used_bytes, output);
  std::free(buffer);
}

}  // namespace

extern "C" int InitializeInjection() {
  output = std::fopen(std::getenv("BENCH_OUTPUT"), "w");
  check(cuptiActivityRegisterCallbacks(lend, take));
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL}) {
    check(cuptiActivityEnable(kind));
  }
  std::atexit([] { check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)); });
  return 1;
}
