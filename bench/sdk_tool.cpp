// A tool for the range loop. With BENCH_BUFFER_BYTES it takes every ROCTx call through a lossless
// buffer and reads each record; without, through an empty callback. Preloaded, so that it can also
// count the process's allocations. Writes its counts to $BENCH_OUTPUT as JSON.

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

extern "C" void* __libc_malloc(size_t bytes);
extern "C" void* __libc_memalign(size_t alignment, size_t bytes);

namespace {

std::atomic<uint64_t> allocations;
uint64_t records;

void require(rocprofiler_status_t status) {
  if (status != ROCPROFILER_STATUS_SUCCESS) std::abort();
}

void on_batch(rocprofiler_context_id_t /*context*/, rocprofiler_buffer_id_t /*buffer*/,
              rocprofiler_record_header_t** headers, size_t count, void* /*data*/,
              uint64_t /*drops*/) {
  for (size_t at = 0; at < count; ++at) {
    const auto& record =
        *static_cast<rocprofiler_buffer_tracing_marker_api_record_t*>(headers[at]->payload);
    records += record.start_timestamp < record.end_timestamp ? 1 : 0;
  }
}

int initialize(rocprofiler_client_finalize_t /*finalize*/, void* /*data*/) {
  rocprofiler_context_id_t context{};
  require(rocprofiler_create_context(&context));
  if (const char* given = std::getenv("BENCH_BUFFER_BYTES")) {
    const size_t bytes = std::strtoul(given, nullptr, 10);
    rocprofiler_buffer_id_t buffer{};
    require(rocprofiler_create_buffer(context, bytes, bytes - bytes / 8,
                                      ROCPROFILER_BUFFER_POLICY_LOSSLESS, on_batch, nullptr,
                                      &buffer));
    require(rocprofiler_configure_buffer_tracing_service(
        context, ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API, nullptr, 0, buffer));
  } else {
    require(rocprofiler_configure_callback_tracing_service(
        context, ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, nullptr, 0,
        [](rocprofiler_callback_tracing_record_t, rocprofiler_user_data_t*, void*) {}, nullptr));
  }
  require(rocprofiler_start_context(context));
  return 0;
}

void finalize(void* /*data*/) {
  FILE* output = std::fopen(std::getenv("BENCH_OUTPUT"), "w");
  std::fprintf(output, "{\"records\": %lu, \"allocations\": %lu}\n", records, allocations.load());
  std::fclose(output);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* malloc(size_t bytes) {
  ++allocations;
  return __libc_malloc(bytes);
}

extern "C" [[gnu::visibility("default")]] void* aligned_alloc(size_t alignment, size_t bytes) {
  ++allocations;
  return __libc_memalign(alignment, bytes);
}

rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t /*version*/,
                                                           const char* /*runtime*/,
                                                           uint32_t /*priority*/,
                                                           rocprofiler_client_id_t* /*id*/) {
  static rocprofiler_tool_configure_result_t result{sizeof result, initialize, finalize, nullptr};
  return &result;
}
