/*
 * Prints each ROCTx call as it happens, with its arguments, indented by the ranges that are open.
 *
 *   ROCP_TOOL_LIBRARIES=./libcallback_tool.so ./program
 */

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#include <stdio.h>

static _Thread_local int depth;

static int print_argument(rocprofiler_callback_tracing_kind_t kind,
                          rocprofiler_tracing_operation_t operation, uint32_t number,
                          const void* address, int32_t pointers, const char* type, const char* name,
                          const char* value, int32_t pointers_followed, void* data) {
  (void)kind, (void)operation, (void)address, (void)pointers, (void)type, (void)pointers_followed;
  fprintf(data, "%s%s=%s", number == 0 ? "" : ", ", name, value);
  return 0;
}

static void on_call(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t* own,
                    void* output) {
  (void)own;
  /* By the exit phase, results and output arguments are there too. */
  if (record.phase != ROCPROFILER_CALLBACK_PHASE_EXIT) return;
  if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop && depth > 0) --depth;

  const char* name = NULL;
  rocprofiler_query_callback_tracing_kind_operation_name(record.kind, record.operation, &name,
                                                         NULL);
  flockfile(output);
  fprintf(output, "%*s%s(", 2 * depth, "", name);
  rocprofiler_iterate_callback_tracing_kind_operation_args(record, print_argument, 1, output);
  fprintf(output, ") on thread %lu\n", record.thread_id);
  funlockfile(output);

  if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA) ++depth;
}

static int initialize(rocprofiler_client_finalize_t finalize_early, void* output) {
  (void)finalize_early;
  rocprofiler_context_id_t context = {0};
  rocprofiler_status_t status = rocprofiler_create_context(&context);
  if (status == ROCPROFILER_STATUS_SUCCESS) {
    status = rocprofiler_configure_callback_tracing_service(
        context, ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, NULL, 0, on_call, output);
  }
  if (status == ROCPROFILER_STATUS_SUCCESS) status = rocprofiler_start_context(context);
  if (status != ROCPROFILER_STATUS_SUCCESS)
    fprintf(output, "%s\n", rocprofiler_get_status_string(status));
  return (int)status;
}

rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t version,
                                                           const char* runtime_version,
                                                           uint32_t priority,
                                                           rocprofiler_client_id_t* id) {
  (void)version, (void)runtime_version, (void)priority;
  static rocprofiler_tool_configure_result_t result = {sizeof result, initialize, NULL, NULL};
  id->name = "callback_tool";
  result.tool_data = stderr;
  return &result;
}
