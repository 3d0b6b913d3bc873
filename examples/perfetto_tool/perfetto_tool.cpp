// Writes a program's ROCTx and OpenMP events, with their arguments, to tool.pftrace.
//
//   ROCP_TOOL_LIBRARIES=./libperfetto_tool.so furrow record -- ./program
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include <fstream>
#include <iostream>
#include <memory>
#include <rocprofiler-sdk/cxx/name_info.hpp>
#include <rocprofiler-sdk/cxx/perfetto.hpp>
#include <string>
#include <utility>

PERFETTO_TRACK_EVENT_STATIC_STORAGE();

namespace {

namespace sdk = rocprofiler::sdk;
using Record = rocprofiler_callback_tracing_record_t;

constexpr auto kMarkers = sdk::perfetto_category<sdk::category::marker_api>::name;
constexpr auto kOpenMp = sdk::perfetto_category<sdk::category::openmp>::name;
constexpr auto kOutput = "tool.pftrace";

struct Tool {
  sdk::callback_name_info_t<const char*> names;
  std::unique_ptr<perfetto::TracingSession> session;
};

int add_argument(rocprofiler_callback_tracing_kind_t, rocprofiler_tracing_operation_t, uint32_t,
                 const void*, int32_t, const char*, const char* name, const char* value, int32_t,
                 void* event) {
  sdk::add_perfetto_annotation(*static_cast<sdk::perfetto_event_context_t*>(event), name, value);
  return 0;
}

auto arguments_of(const Record& record) {
  return [&record](sdk::perfetto_event_context_t event) {
    sdk::add_perfetto_annotation(event, "correlation_id", record.correlation_id.internal);
    rocprofiler_iterate_callback_tracing_kind_operation_args(record, add_argument, 1, &event);
  };
}

// A name given to the macros is remembered by its address, which a program may use again.
auto named(const char* message, const Record& record) {
  return [message, &record](sdk::perfetto_event_context_t event) {
    event.event()->set_name(message != nullptr ? message : "");
    arguments_of(record)(std::move(event));
  };
}

// Perfetto cannot read the last packet of a thread that is still alive, so that one is left empty.
void seal() {
  perfetto::TrackEvent::Trace([](auto trace) { trace.NewTracePacket(); });
}

void on_marker(Record record, rocprofiler_user_data_t*, void*) {
  if (record.phase != ROCPROFILER_CALLBACK_PHASE_EXIT) return;  // only then is the result known
  const auto& call = *static_cast<rocprofiler_callback_tracing_marker_api_data_t*>(record.payload);
  switch (record.operation) {
    case ROCPROFILER_MARKER_CORE_API_ID_roctxMarkA:
      TRACE_EVENT_INSTANT(kMarkers, nullptr, named(call.args.roctxMarkA.message, record));
      break;
    case ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA:
      TRACE_EVENT_BEGIN(kMarkers, nullptr, named(call.args.roctxRangePushA.message, record));
      break;
    case ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop:
      if (call.retval.int32_t_retval >= 0) TRACE_EVENT_END(kMarkers);
      break;
    case ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStartA:
      TRACE_EVENT_BEGIN(kMarkers, nullptr, perfetto::Track(call.retval.roctx_range_id_t_retval),
                        named(call.args.roctxRangeStartA.message, record));
      break;
    case ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStop:
      TRACE_EVENT_END(kMarkers, perfetto::Track(call.args.roctxRangeStop.id));
      break;
    default: break;
  }
  seal();
}

// OpenMP's scopes need not nest in ROCTx's ranges, so each thread has a second track for them.
perfetto::Track openmp_track(rocprofiler_thread_id_t thread) {
  const perfetto::Track track(thread << 32);  // clear of the ids of ranges
  auto descriptor = track.Serialize();
  descriptor.set_name("OpenMP " + std::to_string(thread));
  perfetto::TrackEvent::SetTrackDescriptor(track, descriptor);
  return track;
}

void on_openmp(Record record, rocprofiler_user_data_t*, void* tool) {
  thread_local const auto track = openmp_track(record.thread_id);
  const perfetto::StaticString name{
      static_cast<Tool*>(tool)->names.at(record.kind, record.operation)};
  switch (record.phase) {
    case ROCPROFILER_CALLBACK_PHASE_ENTER:
      TRACE_EVENT_BEGIN(kOpenMp, name, track, arguments_of(record));
      break;
    case ROCPROFILER_CALLBACK_PHASE_EXIT: TRACE_EVENT_END(kOpenMp, track); break;
    default: TRACE_EVENT_INSTANT(kOpenMp, name, track, arguments_of(record));
  }
  seal();
}

std::unique_ptr<perfetto::TracingSession> start_perfetto() {
  perfetto::TracingInitArgs options;
  options.backends = perfetto::kInProcessBackend;
  options.shmem_size_hint_kb = 16 * 1024;  // Perfetto drops events when this is full
  perfetto::Tracing::Initialize(options);
  perfetto::TrackEvent::Register();

  perfetto::TraceConfig config;
  config.add_buffers()->set_size_kb(256 * 1024);
  config.add_data_sources()->mutable_config()->set_name("track_event");
  auto session = perfetto::Tracing::NewTrace();
  session->Setup(config);
  session->StartBlocking();
  return session;
}

int initialize(rocprofiler_client_finalize_t, void* data) {
  auto* tool = static_cast<Tool*>(data);
  tool->names = sdk::get_callback_tracing_names<const char*>();
  tool->session = start_perfetto();

  rocprofiler_context_id_t context{};
  const auto follow = [&](auto kind, auto callback) {
    return rocprofiler_configure_callback_tracing_service(context, kind, nullptr, 0, callback,
                                                          tool) == sdk::success_v;
  };
  const bool started = rocprofiler_create_context(&context) == sdk::success_v &&
                       follow(ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, on_marker) &&
                       follow(ROCPROFILER_CALLBACK_TRACING_OMPT, on_openmp) &&
                       rocprofiler_start_context(context) == sdk::success_v;
  return started ? 0 : -1;
}

void finalize(void* data) {
  auto& session = *static_cast<Tool*>(data)->session;
  perfetto::TrackEvent::Flush();
  session.StopBlocking();
  const auto trace = session.ReadTraceBlocking();
  std::ofstream file(kOutput, std::ios::binary);
  file.write(trace.data(), static_cast<std::streamsize>(trace.size()));
  if (!file.flush()) std::cerr << "perfetto_tool: cannot write " << kOutput << '\n';
}

}  // namespace

extern "C" rocprofiler_tool_configure_result_t* rocprofiler_configure(
    uint32_t, const char*, uint32_t, rocprofiler_client_id_t* client) {
  client->name = "perfetto_tool";
  // Never freed: `finalize` can run after static objects have been destroyed.
  static rocprofiler_tool_configure_result_t result{sizeof result, initialize, finalize, new Tool};
  return &result;
}
