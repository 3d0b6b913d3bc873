// A tool that writes what it hears of devices to tool.log, a line of JSON at a time.
//   TOOL_HABIT   "slow" or "exit": what it does when a kernel completes; "silent": writes nothing;
//                "buffer": has no callbacks, and is asked for external ids
// The marks "stop", "start" and "finalize" are orders to it.
#include <fcntl.h>

#include <atomic>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "../sdk/check.h"

namespace {

using Fields = std::initializer_list<std::pair<const char*, uint64_t>>;

struct Line {
  std::string text;

  explicit Line(const char* what) : text(std::string("{\"what\":\"") + what + '"') {}
  ~Line() {
    static const int file = open("tool.log", O_WRONLY | O_CREAT | O_APPEND, 0644);
    text += "}\n";
    CHECK(write(file, text.data(), text.size()) > 0);
  }
  Line& add(Fields fields) {
    for (const auto& [key, value] : fields) {
      text += std::string(",\"") + key + "\":" + std::to_string(value);
    }
    return *this;
  }
  Line& add(const char* key, const char* value) {
    text += std::string(",\"") + key + "\":\"" + value + '"';
    return *this;
  }
  Line& add(const char* key, rocprofiler_dim3_t size) {
    return add(
        key, (std::to_string(size.x) + "x" + std::to_string(size.y) + "x" + std::to_string(size.z))
                 .c_str());
  }
};

rocprofiler_context_id_t context, orders;
const rocprofiler_client_id_t* client;
rocprofiler_client_finalize_t finalize_now;
constexpr uint64_t kExternalOffset = 1'000'000;

bool has_habit(std::string_view habit) {
  static const char* const chosen = std::getenv("TOOL_HABIT");
  return chosen != nullptr && chosen == habit;
}

void describe(Line& line, const rocprofiler_kernel_dispatch_info_t& info) {
  line.add({{"agent", info.agent_id.handle},
            {"queue", info.queue_id.handle},
            {"kernel_id", info.kernel_id},
            {"dispatch_id", info.dispatch_id},
            {"private_bytes", info.private_segment_size}})
      .add("grid", info.grid_size)
      .add("workgroup", info.workgroup_size);
}

// For payloads and records alike.
template <typename Data>
void describe(Line& line, const void* bytes) {
  const auto& data = *static_cast<const Data*>(bytes);
  CHECK(data.size == sizeof data);
  if constexpr (requires { data.end_timestamp; })
    line.add({{"start", data.start_timestamp}, {"end", data.end_timestamp}});
  if constexpr (requires { data.agent_id; }) line.add({{"agent", data.agent_id.handle}});
  if constexpr (requires { data.dispatch_info; }) describe(line, data.dispatch_info);
  if constexpr (requires { data.src_agent_id; })
    line.add({{"from", data.src_agent_id.handle},
              {"to", data.dst_agent_id.handle},
              {"bytes", data.bytes}});
  if constexpr (requires { data.allocation_size; })
    line.add({{"address", data.address.handle}, {"bytes", data.allocation_size}});
  if constexpr (requires { data.flags; })
    line.add({{"queue", data.queue_id.handle}, {"flags", data.flags}});
  if constexpr (requires { data.args_kind; }) line.add({{"bytes", data.args.alloc_end.size}});
  if constexpr (requires { data.code_object_id; }) line.add({{"object", data.code_object_id}});
  if constexpr (requires { data.kernel_id; }) line.add({{"kernel_id", data.kernel_id}});
  if constexpr (requires { data.uri; })
    line.add("uri", data.uri).add({{"base", data.load_base}, {"bytes", data.load_size}});
  if constexpr (requires { data.kernel_name; })
    line.add("name", data.kernel_name)
        .add({{"address", data.kernel_address.handle},
              {"private_bytes", data.private_segment_size},
              {"sgprs", data.sgpr_count},
              {"vgprs", data.arch_vgpr_count}});
  if constexpr (requires { data.device_function; }) line.add("name", data.device_function);
  if constexpr (requires { data.correlation_id; }) {
    const char* operation = nullptr;
    OK(rocprofiler_query_buffer_tracing_kind_operation_name(data.kind, data.operation, &operation,
                                                            nullptr));
    line.add("op", operation)
        .add({{"id", data.correlation_id.internal},
              {"external", data.correlation_id.external.value},
              {"tid", data.thread_id}});
  }
}

void describe_code(Line& line, const rocprofiler_callback_tracing_record_t& call) {
  if (call.operation == ROCPROFILER_CODE_OBJECT_LOAD) {
    describe<rocprofiler_callback_tracing_code_object_load_data_t>(line, call.payload);
  } else if (call.operation == ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER) {
    describe<rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t>(line,
                                                                                     call.payload);
  } else {
    describe<rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t>(
        line, call.payload);
  }
}

#define EACH_KIND(X)                      \
  X(KERNEL_DISPATCH, kernel_dispatch)     \
  X(MEMORY_COPY, memory_copy)             \
  X(MEMORY_ALLOCATION, memory_allocation) \
  X(SCRATCH_MEMORY, scratch_memory)

void on_call(rocprofiler_callback_tracing_record_t call, rocprofiler_user_data_t* own, void*) {
  static std::atomic<uint64_t> events{0};
  if (has_habit("silent")) return;
  const bool is_dispatch = call.kind == ROCPROFILER_CALLBACK_TRACING_KERNEL_DISPATCH;
  if (is_dispatch && call.operation == ROCPROFILER_KERNEL_DISPATCH_COMPLETE) {
    if (has_habit("slow")) usleep(50'000);
    static std::atomic<bool> has_exited{false};
    if (has_habit("exit") && !has_exited.exchange(true)) std::exit(3);
  }
  if (call.phase == ROCPROFILER_CALLBACK_PHASE_ENTER) own->value = ++events;
  // As tools do that follow a dispatch by an id of their own.
  if (is_dispatch && call.phase == ROCPROFILER_CALLBACK_PHASE_ENTER)
    OK(rocprofiler_push_external_correlation_id(context, call.thread_id, *own));
  if (is_dispatch && call.phase == ROCPROFILER_CALLBACK_PHASE_EXIT)
    rocprofiler_pop_external_correlation_id(context, call.thread_id, nullptr);

  const char* operation = nullptr;
  OK(rocprofiler_query_callback_tracing_kind_operation_name(call.kind, call.operation, &operation,
                                                            nullptr));
  Line line("call");
  line.add("op", operation)
      .add({{"phase", call.phase},
            {"id", call.correlation_id.internal},
            {"external", call.correlation_id.external.value},
            {"tid", call.thread_id},
            {"own", own->value}});
  if (call.kind == ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT) describe_code(line, call);
#define DESCRIBE(KIND, name)                            \
  if (call.kind == ROCPROFILER_CALLBACK_TRACING_##KIND) \
    describe<rocprofiler_callback_tracing_##name##_data_t>(line, call.payload);
  EACH_KIND(DESCRIBE)
#undef DESCRIBE
}

void on_records(rocprofiler_context_id_t, rocprofiler_buffer_id_t,
                rocprofiler_record_header_t** headers, size_t count, void*, uint64_t) {
  for (size_t at = 0; at < count; ++at) {
    const rocprofiler_record_header_t& header = *headers[at];
    if (header.kind == ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT) {
      const auto& record =
          *static_cast<rocprofiler_buffer_tracing_correlation_id_retirement_record_t*>(
              header.payload);
      Line("retired").add({{"id", record.internal_correlation_id}, {"time", record.timestamp}});
      continue;
    }
    Line line("record");
    if (header.kind == ROCPROFILER_BUFFER_TRACING_HIP_RUNTIME_API)
      describe<rocprofiler_buffer_tracing_hip_api_record_t>(line, header.payload);
#define DESCRIBE(KIND, name)                            \
  if (header.kind == ROCPROFILER_BUFFER_TRACING_##KIND) \
    describe<rocprofiler_buffer_tracing_##name##_record_t>(line, header.payload);
    EACH_KIND(DESCRIBE)
#undef DESCRIBE
  }
}

void on_order(rocprofiler_callback_tracing_record_t call, rocprofiler_user_data_t*, void*) {
  if (call.operation != ROCPROFILER_MARKER_CORE_API_ID_roctxMarkA ||
      call.phase != ROCPROFILER_CALLBACK_PHASE_EXIT)
    return;
  const std::string_view order =
      static_cast<rocprofiler_callback_tracing_marker_api_data_t*>(call.payload)
          ->args.roctxMarkA.message;
  if (order == "stop") OK(rocprofiler_stop_context(context));
  if (order == "start") OK(rocprofiler_start_context(context));
  if (order == "finalize") finalize_now(*client);
}

int on_request(rocprofiler_thread_id_t, rocprofiler_context_id_t,
               rocprofiler_external_correlation_id_request_kind_t, rocprofiler_tracing_operation_t,
               uint64_t id, rocprofiler_user_data_t* external, void*) {
  external->value = id + kExternalOffset;
  return 0;
}

rocprofiler_status_t list_agents(rocprofiler_agent_version_t, const void** agents, size_t count,
                                 void*) {
  for (size_t at = 0; at < count; ++at) {
    const auto& agent = *static_cast<const rocprofiler_agent_t*>(agents[at]);
    Line("agent").add({{"agent", agent.id.handle}});
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

void ask_for_records() {
  rocprofiler_buffer_id_t buffer;
  OK(rocprofiler_create_buffer(context, 1 << 16, 1 << 15, ROCPROFILER_BUFFER_POLICY_LOSSLESS,
                               on_records, nullptr, &buffer));
#define KIND_OF(KIND, name) ROCPROFILER_BUFFER_TRACING_##KIND,
  for (const auto kind : {EACH_KIND(KIND_OF) ROCPROFILER_BUFFER_TRACING_HIP_RUNTIME_API,
                          ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT})
    OK(rocprofiler_configure_buffer_tracing_service(context, kind, nullptr, 0, buffer));
#undef KIND_OF
}

void ask_for_calls() {
#define KIND_OF(KIND, name) ROCPROFILER_CALLBACK_TRACING_##KIND,
  for (const auto kind : {EACH_KIND(KIND_OF) ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT})
    OK(rocprofiler_configure_callback_tracing_service(context, kind, nullptr, 0, on_call, nullptr));
#undef KIND_OF
}

int initialize(rocprofiler_client_finalize_t finalize, void*) {
  finalize_now = finalize;
  OK(rocprofiler_query_available_agents(ROCPROFILER_AGENT_INFO_VERSION_0, list_agents,
                                        sizeof(rocprofiler_agent_t), nullptr));
  OK(rocprofiler_create_context(&context));
  OK(rocprofiler_create_context(&orders));
  if (!has_habit("silent")) ask_for_records();
  if (has_habit("buffer")) {
    OK(rocprofiler_configure_external_correlation_id_request_service(context, nullptr, 0,
                                                                     on_request, nullptr));
  } else {
    ask_for_calls();
  }
  OK(rocprofiler_configure_callback_tracing_service(
      orders, ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, nullptr, 0, on_order, nullptr));
  OK(rocprofiler_start_context(context));
  OK(rocprofiler_start_context(orders));
  return 0;
}

}  // namespace

extern "C" rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t, const char*,
                                                                      uint32_t,
                                                                      rocprofiler_client_id_t* id) {
  static rocprofiler_tool_configure_result_t hooks{sizeof hooks, initialize,
                                                   [](void*) { Line("finalized"); }, nullptr};
  id->name = "devices";
  client = id;
  return &hooks;
}
