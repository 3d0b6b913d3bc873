/* Prints the agents, and every answer of the hardware services that is not the expected one. */
#include <rocprofiler-sdk/amd_detail/thread_trace.h>
#include <rocprofiler-sdk/experimental/counters.h>
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, __LINE__, #condition)
#define GIVES(status, call) gives(ROCPROFILER_STATUS_##status, rocprofiler_##call, __LINE__)
#define WORKS(call) GIVES(SUCCESS, call)
#define FAILS(error, call) GIVES(ERROR_##error, call)

static void check(int holds, int line, const char* what) {
  if (!holds) printf("line %d: %s\n", line, what);
}

static void gives(rocprofiler_status_t expected, rocprofiler_status_t got, int line) {
  check(got == expected, line, rocprofiler_get_status_name(got));
}

/* Stands for callbacks of every type, since none may be called. */
#define NEVER ((void*)abort)

static const rocprofiler_agent_id_t no_agent = {7};
static const rocprofiler_buffer_id_t no_buffer = {7};
static const rocprofiler_context_id_t no_context = {7};
static const rocprofiler_user_data_t no_data;
static rocprofiler_agent_id_t agent;
static rocprofiler_buffer_id_t buffer;
static rocprofiler_context_id_t counting;

static rocprofiler_context_id_t new_context(void) {
  rocprofiler_context_id_t context = {0};
  WORKS(create_context(&context));
  return context;
}

static rocprofiler_status_t print_agents(rocprofiler_agent_version_t version, const void** agents,
                                         size_t count, void* data) {
  CHECK(version == ROCPROFILER_AGENT_INFO_VERSION_0 && data == &agent);
  for (size_t i = 0; i < count; ++i) {
    const rocprofiler_agent_t* each = agents[i];
    CHECK(each->size == sizeof *each && each->logical_node_id == (int)i);
    printf("agent\t%s\t%u\t%s\n", each->vendor_name, each->cu_count, each->name);
    agent = each->id;
  }
  return ROCPROFILER_STATUS_ERROR_BUFFER_BUSY; /* any status, to see it passed on */
}

static void ask_for_agents(void) {
  const rocprofiler_agent_version_t version = ROCPROFILER_AGENT_INFO_VERSION_0;
  const size_t size = sizeof(rocprofiler_agent_t);
  FAILS(INVALID_ARGUMENT, query_available_agents(99, NEVER, size, NULL));
  FAILS(INVALID_ARGUMENT, query_available_agents(version, NULL, size, NULL));
  FAILS(INCOMPATIBLE_ABI, query_available_agents(version, NEVER, size + 1, NULL));
  FAILS(BUFFER_BUSY, query_available_agents(version, print_agents, size, &agent));
}

static void take_an_id_apart(void) {
  const uint64_t positions = 63ULL << 36 | 9 << 6 | 5;
  const uint64_t id = 0xbeefULL << 48 | positions;
  rocprofiler_counter_id_t counter;
  WORKS(query_record_counter_id(id, &counter));
  CHECK(counter.handle == 0xbeef);
  const size_t expected[] = {positions, 5, 9, 0, 0, 0, 0, 63};
  size_t position;
  for (size_t dimension = 0; dimension < 8; ++dimension) {
    WORKS(query_record_dimension_position(id, dimension, &position));
    CHECK(position == expected[dimension]);
  }
  FAILS(DIM_NOT_FOUND, query_record_dimension_position(id, 8, &position));
  FAILS(INVALID_ARGUMENT, query_record_dimension_position(id, 1, NULL));
  FAILS(INVALID_ARGUMENT, query_record_counter_id(id, NULL));
}

static void ask_for_counters(void) {
  FAILS(INVALID_ARGUMENT, load_counter_definition(NULL, 1, 0));
  WORKS(load_counter_definition("a:", 2, 0));
  FAILS(AGENT_NOT_FOUND, iterate_agent_supported_counters(no_agent, NEVER, NULL));
  FAILS(INVALID_ARGUMENT, iterate_agent_supported_counters(agent, NULL, NULL));
  FAILS(AGENT_ARCH_NOT_SUPPORTED, iterate_agent_supported_counters(agent, NEVER, NULL));
  GIVES(ERROR, load_counter_definition("a:", 2, 0));

  rocprofiler_counter_id_t counter = {1};
  rocprofiler_counter_info_v0_t info;
  FAILS(INCOMPATIBLE_ABI, query_counter_info(counter, 99, &info));
  FAILS(INVALID_ARGUMENT, query_counter_info(counter, ROCPROFILER_COUNTER_INFO_VERSION_0, NULL));
  FAILS(COUNTER_NOT_FOUND, query_counter_info(counter, ROCPROFILER_COUNTER_INFO_VERSION_0, &info));
  FAILS(INVALID_ARGUMENT, iterate_counter_dimensions(counter, NULL, NULL));
  FAILS(COUNTER_NOT_FOUND, iterate_counter_dimensions(counter, NEVER, NULL));
  size_t count = 1;
  FAILS(INVALID_ARGUMENT, query_counter_instance_count(agent, counter, NULL));
  FAILS(COUNTER_NOT_FOUND, query_counter_instance_count(agent, counter, &count));
  CHECK(count == 0);

  rocprofiler_profile_config_id_t profile = {0};
  FAILS(AGENT_NOT_FOUND, create_profile_config(no_agent, &counter, 1, &profile));
  FAILS(INVALID_ARGUMENT, create_profile_config(agent, NULL, 1, &profile));
  FAILS(INVALID_ARGUMENT, create_profile_config(agent, NULL, 0, NULL));
  FAILS(COUNTER_NOT_FOUND, create_profile_config(agent, &counter, 1, &profile));
  WORKS(create_profile_config(agent, NULL, 0, &profile));
  CHECK(profile.handle != 0);
  WORKS(destroy_profile_config(profile));
}

#define DEVICE(...) configure_device_counting_service(__VA_ARGS__, NULL)
#define BUFFERED(...) configure_buffered_dispatch_counting_service(__VA_ARGS__, NULL)
#define CALLED(context, on_dispatch, on_records) \
  configure_callback_dispatch_counting_service(context, on_dispatch, NULL, on_records, NULL)
#define SAMPLE(context, ...) sample_device_counting_service(context, no_data, __VA_ARGS__)
#define PC_SAMPLING(context, agent, buffer) \
  configure_pc_sampling_service(context, agent, 1, 1, 1, buffer, 0)
#define TRACE_AGENT(...) configure_agent_thread_trace_service(__VA_ARGS__, no_data)
#define TRACE_DISPATCH(...) configure_dispatch_thread_trace_service(__VA_ARGS__, NULL)

static void configure_counting(void) {
  FAILS(CONTEXT_INVALID, DEVICE(no_context, buffer, agent, NEVER));
  FAILS(BUFFER_NOT_FOUND, DEVICE(counting, no_buffer, agent, NEVER));
  FAILS(AGENT_NOT_FOUND, DEVICE(counting, buffer, no_agent, NEVER));
  FAILS(INVALID_ARGUMENT, DEVICE(counting, buffer, agent, NULL));
  WORKS(DEVICE(counting, (rocprofiler_buffer_id_t){0}, agent, NEVER));
  FAILS(INVALID_ARGUMENT, DEVICE(counting, buffer, agent, NEVER));
  FAILS(AGENT_DISPATCH_CONFLICT, BUFFERED(counting, buffer, NEVER));

  const rocprofiler_context_id_t other = new_context();
  FAILS(CONTEXT_INVALID, CALLED(no_context, NEVER, NEVER));
  FAILS(INVALID_ARGUMENT, CALLED(other, NULL, NEVER));
  FAILS(INVALID_ARGUMENT, CALLED(other, NEVER, NULL));
  FAILS(INVALID_ARGUMENT, BUFFERED(other, buffer, NULL));
  FAILS(BUFFER_NOT_FOUND, BUFFERED(other, no_buffer, NEVER));
  WORKS(CALLED(other, NEVER, NEVER));
  WORKS(BUFFERED(other, buffer, NEVER));
  FAILS(AGENT_DISPATCH_CONFLICT, DEVICE(other, buffer, agent, NEVER));

  rocprofiler_record_counter_t record;
  size_t room = 0;
  FAILS(CONTEXT_NOT_FOUND, SAMPLE(ROCPROFILER_CONTEXT_NONE, 0, NULL, NULL));
  FAILS(CONTEXT_NOT_STARTED, SAMPLE(counting, 0, NULL, NULL));
  WORKS(start_context(counting));
  WORKS(start_context(other));
  const rocprofiler_context_id_t rival = new_context();
  WORKS(CALLED(rival, NEVER, NEVER));
  FAILS(CONTEXT_CONFLICT, start_context(rival));
  FAILS(CONTEXT_INVALID, SAMPLE(other, 0, NULL, NULL));
  FAILS(INVALID_ARGUMENT, SAMPLE(counting, 0, &record, NULL));
  FAILS(INVALID_ARGUMENT, SAMPLE(counting, ROCPROFILER_COUNTER_FLAG_ASYNC, &record, &room));
  FAILS(OUT_OF_RESOURCES, SAMPLE(counting, 0, &record, &room));
  GIVES(ERROR, sample_device_counting_service(counting, no_data, 0, NULL, NULL));
}

static void configure_pc_sampling(void) {
  const rocprofiler_context_id_t context = new_context();
  unsetenv("ROCPROFILER_PC_SAMPLING_BETA_ENABLED");
  FAILS(NOT_IMPLEMENTED, query_pc_sampling_agent_configurations(agent, NEVER, NULL));
  FAILS(NOT_IMPLEMENTED, PC_SAMPLING(context, agent, buffer));
  setenv("ROCPROFILER_PC_SAMPLING_BETA_ENABLED", "ON", 1);
  FAILS(AGENT_NOT_FOUND, query_pc_sampling_agent_configurations(no_agent, NEVER, NULL));
  FAILS(INVALID_ARGUMENT, query_pc_sampling_agent_configurations(agent, NULL, NULL));
  FAILS(NOT_AVAILABLE, query_pc_sampling_agent_configurations(agent, NEVER, NULL));
  FAILS(AGENT_NOT_FOUND, PC_SAMPLING(no_context, no_agent, no_buffer));
  FAILS(CONTEXT_NOT_FOUND, PC_SAMPLING(no_context, agent, no_buffer));
  FAILS(BUFFER_NOT_FOUND, PC_SAMPLING(context, agent, no_buffer));
  FAILS(CONTEXT_CONFLICT, PC_SAMPLING(counting, agent, buffer));
  FAILS(NOT_AVAILABLE, PC_SAMPLING(context, agent, buffer));
}

static void configure_thread_trace(void) {
  const rocprofiler_context_id_t one = new_context(), other = new_context();
  rocprofiler_att_parameter_t wrong[] = {{ROCPROFILER_ATT_PARAMETER_TARGET_CU, {16}},
                                         {ROCPROFILER_ATT_PARAMETER_SHADER_ENGINE_MASK, {0}},
                                         {ROCPROFILER_ATT_PARAMETER_BUFFER_SIZE, {(1 << 18) - 1}},
                                         {ROCPROFILER_ATT_PARAMETER_BUFFER_SIZE, {1U << 31}},
                                         {ROCPROFILER_ATT_PARAMETER_SIMD_SELECT, {16}},
                                         {ROCPROFILER_ATT_PARAMETER_LAST, {0}}};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; ++i) {
    FAILS(INVALID_ARGUMENT, TRACE_DISPATCH(one, &wrong[i], 1, NEVER, NEVER));
  }
  rocprofiler_att_parameter_t right[] = {{ROCPROFILER_ATT_PARAMETER_BUFFER_SIZE, {1 << 18}},
                                         {ROCPROFILER_ATT_PARAMETER_SERIALIZE_ALL, {1}}};
  FAILS(CONTEXT_NOT_FOUND, TRACE_DISPATCH(no_context, NULL, 0, NEVER, NEVER));
  FAILS(INVALID_ARGUMENT, TRACE_DISPATCH(one, NULL, 1, NEVER, NEVER));
  FAILS(INVALID_ARGUMENT, TRACE_DISPATCH(one, NULL, 0, NULL, NEVER));
  FAILS(INVALID_ARGUMENT, TRACE_DISPATCH(one, NULL, 0, NEVER, NULL));
  WORKS(TRACE_DISPATCH(one, right, 2, NEVER, NEVER));
  FAILS(SERVICE_ALREADY_CONFIGURED, TRACE_DISPATCH(one, NULL, 0, NEVER, NEVER));

  FAILS(CONTEXT_NOT_FOUND, TRACE_AGENT(no_context, NULL, 0, agent, NEVER));
  FAILS(CONTEXT_INVALID, TRACE_AGENT(one, NULL, 0, agent, NEVER));
  FAILS(INVALID_ARGUMENT, TRACE_AGENT(other, right, 2, agent, NEVER));
  FAILS(INVALID_ARGUMENT, TRACE_AGENT(other, NULL, 0, agent, NULL));
  FAILS(AGENT_NOT_FOUND, TRACE_AGENT(other, NULL, 0, no_agent, NEVER));
  WORKS(TRACE_AGENT(other, right, 1, agent, NEVER));
  FAILS(CONTEXT_INVALID, TRACE_DISPATCH(other, NULL, 0, NEVER, NEVER));
}

static int initialize(rocprofiler_client_finalize_t finalize, void* data) {
  (void)finalize, (void)data;
  counting = new_context();
  WORKS(create_buffer(counting, 4096, 2048, ROCPROFILER_BUFFER_POLICY_LOSSLESS, NEVER, NULL,
                      &buffer));
  ask_for_counters();
  configure_counting();
  configure_pc_sampling();
  configure_thread_trace();
  return 0;
}

static void finalize(void* data) {
  (void)data;
  FAILS(FINALIZED, SAMPLE(counting, 0, NULL, NULL));
  puts("done");
}

static rocprofiler_tool_configure_result_t* configure(uint32_t version, const char* runtime,
                                                      uint32_t priority,
                                                      rocprofiler_client_id_t* id) {
  (void)version, (void)runtime, (void)priority;
  id->name = "counter";
  static rocprofiler_tool_configure_result_t result = {sizeof result, initialize, finalize, NULL};
  return &result;
}

int main(void) {
  ask_for_agents();
  take_an_id_apart();
  WORKS(force_configure(configure));
  FAILS(CONFIGURATION_LOCKED, PC_SAMPLING(counting, agent, buffer));
  FAILS(CONFIGURATION_LOCKED, TRACE_AGENT(counting, NULL, 0, agent, NEVER));
  FAILS(CONFIGURATION_LOCKED, TRACE_DISPATCH(counting, NULL, 0, NEVER, NEVER));
  return 0;
}
