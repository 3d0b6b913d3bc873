/* Prints what a tool is told of calls. ONLY names the one operation that it wants, STEPS is how
 * many pointers the printed arguments follow, and INTERCEPT makes it take over
 * hipDeviceSynchronize. */
#include <inttypes.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#include <stdlib.h>

#include "every_call.h"

#define KINDS(X) \
  X(HSA_CORE)    \
  X(HSA_AMD_EXT) \
  X(HSA_IMAGE_EXT) X(HSA_FINALIZE_EXT) X(HIP_RUNTIME) X(HIP_COMPILER) X(RCCL) X(ROCDECODE)

static int show_argument(rocprofiler_callback_tracing_kind_t kind, int32_t operation, uint32_t at,
                         const void* const address, int32_t stars, const char* type,
                         const char* name, const char* text, int32_t steps, void* payload) {
  printf("\t%s|%td|%d|%s|%d|%s", name, (const char*)address - (char*)payload, stars, type, steps,
         text);
  return 0;
}

#define WITH_RESULT(...) __VA_ARGS__
#define NO_RESULT(...)
#define SHOW_MEMBER(member) SHOW(args->member)
#define SHOW_OFFSET(member) printf(" %td", (char*)&args->member - (char*)data);

static void on_call(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t* own,
                    void* unused) {
  flockfile(stdout);
  const char* called = NULL;
  rocprofiler_query_callback_tracing_kind_operation_name(record.kind, record.operation, &called,
                                                         NULL);
  const bool is_entering = record.phase == ROCPROFILER_CALLBACK_PHASE_ENTER;
#define OPERATION(kind_, name, symbol, if_result, Result, retval_, parameters, declared, passed, \
                  each)                                                                          \
  if (record.kind == ROCPROFILER_CALLBACK_TRACING_##kind_##_API &&                               \
      record.operation == ROCPROFILER_##kind_##_API_ID_##name) {                                 \
    PAYLOAD_##kind_* data = record.payload;                                                      \
    __attribute__((unused)) __auto_type args = &data->args.name;                                 \
    if (data->size != sizeof *data) abort();                                                     \
    if (is_entering) {                                                                           \
      LINE("enter", name, each(SHOW_MEMBER)) LINE("offsets", name, each(SHOW_OFFSET))            \
    } else {                                                                                     \
      LINE("exit", name, if_result(SHOW(data->retval.retval_)))                                  \
    }                                                                                            \
  }
#include "operations.h"
  if (is_entering) {
    own->value = record.correlation_id.internal;
  } else {
    if (own->value != record.correlation_id.internal) abort();
    const char* steps = getenv("STEPS");
    printf("id %s %" PRIu64 "\nwords %s ", called, own->value, called);
    rocprofiler_iterate_callback_tracing_kind_operation_args(
        record, show_argument, steps != NULL ? atoi(steps) : 0, record.payload);
    putchar('\n');
  }
  funlockfile(stdout);
}

static void on_records(rocprofiler_context_id_t context, rocprofiler_buffer_id_t buffer,
                       rocprofiler_record_header_t** headers, size_t count, void* unused,
                       uint64_t dropped) {
  for (size_t at = 0; at < count; ++at) {
    if (headers[at]->kind == ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT) {
      const rocprofiler_buffer_tracing_correlation_id_retirement_record_t* record =
          headers[at]->payload;
      printf("retired id %" PRIu64 "\n", record->internal_correlation_id);
      continue;
    }
    const rocprofiler_buffer_tracing_hip_api_record_t* record = headers[at]->payload;
    const char* name = NULL;
    rocprofiler_query_buffer_tracing_kind_operation_name(record->kind, record->operation, &name,
                                                         NULL);
    printf("stored %s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, record->correlation_id.internal,
           record->start_timestamp, record->end_timestamp);
  }
}

static rocprofiler_context_id_t context;
static rocprofiler_buffer_id_t buffer;

static int want(rocprofiler_callback_tracing_kind_t called,
                rocprofiler_buffer_tracing_kind_t stored) {
  const char *only = getenv("ONLY"), *name = "";
  rocprofiler_tracing_operation_t operation = -1;
  while (only != NULL && strcmp(name, only) != 0) {
    if (rocprofiler_query_callback_tracing_kind_operation_name(called, ++operation, &name, NULL))
      return 0;
  }
  const size_t count = only != NULL;
  return rocprofiler_configure_callback_tracing_service(context, called, &operation, count, on_call,
                                                        NULL) ||
         rocprofiler_configure_buffer_tracing_service(context, stored, &operation, count, buffer);
}

static hipError_t (*synchronize)(void);

static hipError_t intercepted(void) {
  puts("intercepted hipDeviceSynchronize");
  return synchronize();
}

static void on_table(rocprofiler_intercept_table_t which, uint64_t version, uint64_t instance,
                     void** tables, uint64_t count, void* unused) {
  void** entry = (void**)tables[0] + 1 + ROCPROFILER_HIP_RUNTIME_API_ID_hipDeviceSynchronize;
  synchronize = *entry;
  *entry = intercepted;
}

static int initialize(rocprofiler_client_finalize_t finalize_early, void* unused) {
  const size_t bytes = 1 << 20;
#define WANT(kind) \
  want(ROCPROFILER_CALLBACK_TRACING_##kind##_API, ROCPROFILER_BUFFER_TRACING_##kind##_API) ||
  return rocprofiler_create_context(&context) ||
         rocprofiler_create_buffer(context, bytes, bytes, ROCPROFILER_BUFFER_POLICY_LOSSLESS,
                                   on_records, NULL, &buffer) ||
         rocprofiler_configure_buffer_tracing_service(
             context, ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT, NULL, 0, buffer) ||
         KINDS(WANT) rocprofiler_start_context(context);
}

rocprofiler_tool_configure_result_t* rocprofiler_configure(uint32_t version, const char* runtime,
                                                           uint32_t priority,
                                                           rocprofiler_client_id_t* id) {
  static rocprofiler_tool_configure_result_t result = {sizeof result, initialize, NULL, NULL};
  if (getenv("INTERCEPT") != NULL) {
    rocprofiler_at_intercept_table_registration(on_table, ROCPROFILER_HIP_RUNTIME_TABLE, NULL);
  }
  return &result;
}
