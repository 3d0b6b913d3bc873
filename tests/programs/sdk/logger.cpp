// A tool that prints its life, and each marker and OpenMP event that it gets, as JSON lines.
// Build it with -DTOOL=name. TOOL_FAILS or TOOL_DECLINES in the environment may hold that name.

#include <cstdlib>
#include <cstring>
#include <string>

#include "check.h"

#define QUOTE_EXPANDED(name) QUOTE(name)
#define QUOTE(name) #name

namespace {

constexpr const char* kName = QUOTE_EXPANDED(TOOL);

// A constructor must have run for this to be true.
const std::string kConstructed = "constructed";

bool is_running = false;
const struct OutlivesTheTool {
  ~OutlivesTheTool() { CHECK(!is_running); }
} kWitness;

rocprofiler_ompt_callback_functions_t openmp;
uint64_t stamp = 0;  // in each of this tool's ompt_data_t

bool is_named_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::strcmp(value, kName) == 0;
}

void log(const std::string& what, const std::string& members = "") {
  const std::string line =
      std::string(R"({"tool":")") + kName + R"(","what":")" + what + '"' + members + "}\n";
  CHECK(write(STDOUT_FILENO, line.data(), line.size()) > 0);
}

std::string member(const char* key, uint64_t value) {
  return std::string(",\"") + key + "\":" + std::to_string(value);
}
std::string member(const char* key, const char* value) {
  return std::string(",\"") + key + "\":\"" + value + '"';
}

int add_argument(rocprofiler_callback_tracing_kind_t, int32_t, uint32_t, const void*, int32_t,
                 const char*, const char* name, const char* value, int32_t, void* members) {
  *static_cast<std::string*>(members) += member(name, value);
  return 0;
}

void claim(ompt_data_t* slot) {
  CHECK(slot->value == 0);
  slot->value = stamp;
}

void check_slots(int32_t operation, bool begins, const rocprofiler_ompt_args_t& args) {
  switch (operation) {
    case ROCPROFILER_OMPT_ID_callback_functions: openmp = args.callback_functions; break;
    case ROCPROFILER_OMPT_ID_thread_begin: claim(args.thread_begin.thread_data); break;
    case ROCPROFILER_OMPT_ID_thread_end: CHECK(args.thread_end.thread_data->value == stamp); break;
    case ROCPROFILER_OMPT_ID_parallel_begin: claim(args.parallel_begin.parallel_data); break;
    case ROCPROFILER_OMPT_ID_parallel_end:
      CHECK(args.parallel_end.parallel_data->value == stamp);
      break;
    case ROCPROFILER_OMPT_ID_task_create: claim(args.task_create.new_task_data); break;
    case ROCPROFILER_OMPT_ID_task_schedule:
      CHECK(args.task_schedule.prior_task_data->value == stamp);
      break;
    case ROCPROFILER_OMPT_ID_implicit_task:
      if (begins) claim(args.implicit_task.task_data);
      CHECK(args.implicit_task.task_data->value == stamp);
      break;
    case ROCPROFILER_OMPT_ID_target_emi:
      if (begins) claim(args.target_emi.target_data);
      break;
    case ROCPROFILER_OMPT_ID_target_data_op_emi:
      if (begins) claim(args.target_data_op_emi.host_op_id);
      CHECK(args.target_data_op_emi.host_op_id->value == stamp);
      break;
    case ROCPROFILER_OMPT_ID_mutex_acquired: {
      ompt_data_t* task = nullptr;
      ompt_data_t* region = nullptr;
      CHECK(openmp.ompt_get_task_info(0, nullptr, &task, nullptr, nullptr, nullptr) == 2);
      CHECK(openmp.ompt_get_parallel_info(0, &region, nullptr) == 2);
      CHECK(task->value == stamp && region->value == stamp);
      CHECK(openmp.ompt_get_thread_data()->value == stamp);
      break;
    }
    default: break;
  }
}

void on_event(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t* own, void*) {
  const bool ends = record.phase == ROCPROFILER_CALLBACK_PHASE_EXIT;
  CHECK(own->value == (ends ? record.correlation_id.internal + stamp : 0));
  own->value = record.correlation_id.internal + stamp;
  CHECK(record.thread_id == static_cast<uint64_t>(gettid()));
  if (record.kind == ROCPROFILER_CALLBACK_TRACING_OMPT) {
    check_slots(record.operation, !ends,
                static_cast<rocprofiler_callback_tracing_ompt_data_t*>(record.payload)->args);
  }

  const char* name = nullptr;
  OK(rocprofiler_query_callback_tracing_kind_operation_name(record.kind, record.operation, &name,
                                                            nullptr));
  std::string args;
  if (record.kind != ROCPROFILER_CALLBACK_TRACING_RUNTIME_INITIALIZATION) {
    OK(rocprofiler_iterate_callback_tracing_kind_operation_args(record, add_argument, ends ? 1 : 0,
                                                                &args));
  }
  log("call", member("op", name) + member("phase", record.phase) + member("tid", record.thread_id) +
                  member("id", record.correlation_id.internal) + R"(,"args":{)" + args.erase(0, 1) +
                  "}");
}

void log_record(uint32_t kind, const void* payload) {
  if (kind == ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT) {
    const auto& record =
        *static_cast<const rocprofiler_buffer_tracing_correlation_id_retirement_record_t*>(payload);
    log("retired", member("id", record.internal_correlation_id) + member("time", record.timestamp));
    return;
  }
  rocprofiler_buffer_tracing_ompt_record_t record{};  // a marker's is the start of this
  std::memcpy(&record, payload, *static_cast<const uint64_t*>(payload));
  const char* name = nullptr;
  OK(rocprofiler_query_buffer_tracing_kind_operation_name(record.kind, record.operation, &name,
                                                          nullptr));
  log("record", member("op", name) + member("tid", record.thread_id) +
                    member("id", record.correlation_id.internal) +
                    member("start", record.start_timestamp) + member("end", record.end_timestamp) +
                    member("bytes", record.target_data_op.bytes));
}

void on_batch(rocprofiler_context_id_t, rocprofiler_buffer_id_t,
              rocprofiler_record_header_t** headers, size_t count, void*, uint64_t drops) {
  CHECK(count != 0 && drops == 0);
  for (size_t at = 0; at < count; ++at) {
    CHECK(headers[at]->category == ROCPROFILER_BUFFER_CATEGORY_TRACING);
    log_record(headers[at]->kind, headers[at]->payload);
  }
}

int initialize(rocprofiler_client_finalize_t, void*) {
  CHECK(kConstructed == "constructed");
  log("initialize");
  is_running = true;
  rocprofiler_context_id_t context{};
  rocprofiler_buffer_id_t buffer{};
  OK(rocprofiler_create_context(&context));
  OK(rocprofiler_create_buffer(context, 8192, 4096, ROCPROFILER_BUFFER_POLICY_LOSSLESS, on_batch,
                               nullptr, &buffer));
  for (const auto kind :
       {ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API,
        ROCPROFILER_CALLBACK_TRACING_MARKER_CONTROL_API,
        ROCPROFILER_CALLBACK_TRACING_MARKER_NAME_API, ROCPROFILER_CALLBACK_TRACING_OMPT,
        ROCPROFILER_CALLBACK_TRACING_RUNTIME_INITIALIZATION}) {
    OK(rocprofiler_configure_callback_tracing_service(context, kind, nullptr, 0, on_event,
                                                      nullptr));
  }
  for (const auto kind :
       {ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API, ROCPROFILER_BUFFER_TRACING_MARKER_CONTROL_API,
        ROCPROFILER_BUFFER_TRACING_MARKER_NAME_API, ROCPROFILER_BUFFER_TRACING_OMPT,
        ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT}) {
    OK(rocprofiler_configure_buffer_tracing_service(context, kind, nullptr, 0, buffer));
  }
  OK(rocprofiler_start_context(context));
  return is_named_in("TOOL_FAILS") ? -1 : 0;
}

void finalize(void*) {
  is_running = false;
  log("finalize");
}

}  // namespace

rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t version,
                                                           const char* version_text,
                                                           uint32_t priority,
                                                           rocprofiler_client_id_t* id) {
  static rocprofiler_tool_configure_result_t hooks{sizeof hooks, initialize, finalize, nullptr};
  CHECK(version == 600 && std::strcmp(version_text, "0.6.0") == 0);
  id->name = kName;
  stamp = 1000 + priority;
  log("configure", member("priority", priority));
  return is_named_in("TOOL_DECLINES") ? nullptr : &hooks;
}
