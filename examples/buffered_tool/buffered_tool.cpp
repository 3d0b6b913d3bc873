// Adds up the calls of ROCTx and the constructs of OpenMP, off the program's threads, and prints
// the totals at exit.
//
//   ROCP_TOOL_LIBRARIES=./libbuffered_tool.so furrow record -- ./program

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include <cstdio>
#include <map>
#include <utility>

namespace {

struct Total {
  uint64_t count = 0;
  uint64_t ns = 0;
};

// One thread calls all of a buffer's callbacks, so this needs no lock.
using Totals =
    std::map<std::pair<rocprofiler_buffer_tracing_kind_t, rocprofiler_tracing_operation_t>, Total>;

template <typename Record>
void add(Totals& totals, const void* payload) {
  const auto& record = *static_cast<const Record*>(payload);
  Total& total = totals[{record.kind, record.operation}];
  ++total.count;
  total.ns += record.end_timestamp - record.start_timestamp;
}

void on_batch(rocprofiler_context_id_t /*context*/, rocprofiler_buffer_id_t /*buffer*/,
              rocprofiler_record_header_t** headers, size_t count, void* data, uint64_t /*drops*/) {
  auto& totals = *static_cast<Totals*>(data);
  for (size_t at = 0; at < count; ++at) {
    if (headers[at]->kind == ROCPROFILER_BUFFER_TRACING_OMPT) {
      add<rocprofiler_buffer_tracing_ompt_record_t>(totals, headers[at]->payload);
    } else {
      add<rocprofiler_buffer_tracing_marker_api_record_t>(totals, headers[at]->payload);
    }
  }
}

rocprofiler_buffer_id_t buffer{};

bool failed(rocprofiler_status_t status) {
  if (status == ROCPROFILER_STATUS_SUCCESS) return false;
  std::fprintf(stderr, "buffered_tool: %s\n", rocprofiler_get_status_string(status));
  return true;
}

int initialize(rocprofiler_client_finalize_t /*finalize_early*/, void* totals) {
  constexpr size_t kBytes = 1 << 20;
  rocprofiler_context_id_t context{};
  if (failed(rocprofiler_create_context(&context)) ||
      failed(rocprofiler_create_buffer(context, kBytes, kBytes / 2,
                                       ROCPROFILER_BUFFER_POLICY_LOSSLESS, on_batch, totals,
                                       &buffer))) {
    return -1;
  }
  for (const auto kind :
       {ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API, ROCPROFILER_BUFFER_TRACING_OMPT}) {
    if (failed(rocprofiler_configure_buffer_tracing_service(context, kind, nullptr, 0, buffer)))
      return -1;
  }
  return failed(rocprofiler_start_context(context)) ? -1 : 0;
}

void finalize(void* data) {
  rocprofiler_flush_buffer(buffer);  // Furrow has done so already; AMD's SDK has not
  const Totals* totals = static_cast<Totals*>(data);
  std::fprintf(stderr, "%10s  %12s  operation\n", "count", "ms");
  for (const auto& [key, total] : *totals) {
    const char* name = nullptr;
    rocprofiler_query_buffer_tracing_kind_operation_name(key.first, key.second, &name, nullptr);
    std::fprintf(stderr, "%10lu  %12.3f  %s\n", total.count, static_cast<double>(total.ns) / 1e6,
                 name);
  }
  delete totals;
}

}  // namespace

rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t /*version*/,
                                                           const char* /*runtime_version*/,
                                                           uint32_t /*priority*/,
                                                           rocprofiler_client_id_t* id) {
  static rocprofiler_tool_configure_result_t result{sizeof result, initialize, finalize,
                                                    new Totals};
  id->name = "buffered_tool";
  return &result;
}
