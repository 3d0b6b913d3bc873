// A tool that starts and flushes its buffer as it is opened, when the loader's lock is held.
#include <rocprofiler-sdk-roctx/roctx.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include <cstdio>

namespace {

rocprofiler_buffer_id_t buffer;
size_t delivered = 0;

int initialize(rocprofiler_client_finalize_t, void*) {
  const auto count = [](rocprofiler_context_id_t, rocprofiler_buffer_id_t,
                        rocprofiler_record_header_t**, size_t records, void*,
                        uint64_t) { delivered += records; };
  rocprofiler_context_id_t context{};
  rocprofiler_create_context(&context);
  rocprofiler_create_buffer(context, 4096, 4096, ROCPROFILER_BUFFER_POLICY_LOSSLESS, count, nullptr,
                            &buffer);
  rocprofiler_configure_buffer_tracing_service(context, ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API,
                                               nullptr, 0, buffer);
  return rocprofiler_start_context(context);
}

[[gnu::constructor]] void start() {
  rocprofiler_force_configure([](uint32_t, const char*, uint32_t, rocprofiler_client_id_t*) {
    static rocprofiler_tool_configure_result_t result{sizeof result, initialize, nullptr, nullptr};
    return &result;
  });
}

}  // namespace

// It is called once more after the library has been opened.
extern "C" [[gnu::constructor]] void mark_and_flush() {
  for (int mark = 0; mark < 1000; ++mark) roctxMark("mark");
  rocprofiler_flush_buffer(buffer);
  std::printf("%zu\n", delivered);
}
