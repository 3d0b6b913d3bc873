// Uses the SDK from inside a program. Runs the scenario that its argument names, or lists them all.

#include <pthread.h>
#include <sys/wait.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <typeinfo>
#include <utility>
#include <vector>

#include "check.h"

namespace {

using namespace std::chrono_literals;
using Call = rocprofiler_callback_tracing_record_t;
using Record = rocprofiler_buffer_tracing_marker_api_record_t;
using Payload = rocprofiler_callback_tracing_marker_api_data_t;
constexpr auto kCalls = ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API;
constexpr auto kRecords = ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API;
constexpr auto kLossless = ROCPROFILER_BUFFER_POLICY_LOSSLESS;
constexpr auto kDiscard = ROCPROFILER_BUFFER_POLICY_DISCARD;

rocprofiler_context_id_t context;
rocprofiler_buffer_id_t buffer;
std::function<void()> finalize_now;
std::atomic<int> finalizations;
std::atomic<uint64_t> enters;
std::atomic<uint64_t> exits;
std::atomic<uint64_t> delivered;
std::atomic<uint64_t> dropped;
std::function<void(const Call&)> on_call = [](const Call&) {};
std::function<void(const std::vector<Record>&)> on_batch = [](const std::vector<Record>&) {};

// Starts a tool that has one context, which `set_up` configures.
void start_tool(const std::function<void()>& set_up) {
  static const std::function<void()>* pending;
  static rocprofiler_client_id_t* id;
  static rocprofiler_tool_configure_result_t hooks{
      sizeof hooks,
      [](rocprofiler_client_finalize_t finalize, void*) {
        finalize_now = [finalize] { finalize(*id); };
        OK(rocprofiler_create_context(&context));
        (*pending)();
        OK(rocprofiler_start_context(context));
        return 0;
      },
      [](void*) {
        int stage = 0;
        OK(rocprofiler_is_finalized(&stage));
        CHECK(stage == -1 && ++finalizations == 1);
        OK(rocprofiler_stop_context(context));
      },
      nullptr};
  pending = &set_up;
  OK(rocprofiler_force_configure(
      [](uint32_t, const char*, uint32_t, rocprofiler_client_id_t* given) {
        id = given;
        return &hooks;
      }));
}

void count_call(Call call, rocprofiler_user_data_t*, void*) {
  CHECK(finalizations == 0);
  ++(call.phase == ROCPROFILER_CALLBACK_PHASE_ENTER ? enters : exits);
  on_call(call);
}

void count_batch(rocprofiler_context_id_t, rocprofiler_buffer_id_t,
                 rocprofiler_record_header_t** headers, size_t count, void*, uint64_t drops) {
  CHECK(count != 0 && finalizations == 0);
  std::vector<Record> records;
  records.reserve(count);
  for (size_t at = 0; at < count; ++at)
    records.push_back(*static_cast<Record*>(headers[at]->payload));
  on_batch(records);
  dropped = drops;
  delivered += count;
}

void want_calls() {
  OK(rocprofiler_configure_callback_tracing_service(context, kCalls, nullptr, 0, count_call,
                                                    nullptr));
}

void want_records(size_t size = 1 << 16, size_t watermark = 1 << 15,
                  rocprofiler_buffer_policy_t policy = kLossless) {
  OK(rocprofiler_create_buffer(context, size, watermark, policy, count_batch, nullptr, &buffer));
  OK(rocprofiler_configure_buffer_tracing_service(context, kRecords, nullptr, 0, buffer));
}

void mark(uint64_t times) {
  for (; times > 0; --times) roctxMarkA("mark");
}

void on_threads(size_t count, const std::function<void()>& work) {
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) thread = std::jthread(work);
}

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(1ms);
}

uint64_t boot_time() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

std::map<std::string, void (*)()> scenarios;
#define SCENARIO(name)                                            \
  void name();                                                    \
  const bool kHas_##name = scenarios.emplace(#name, name).second; \
  void name()

SCENARIO(stages_and_locking) {
  int stage = 9;
  roctxMarkA("before there is any tool");
  OK(rocprofiler_is_initialized(&stage));
  CHECK(stage == 0);
  FAILS(CONFIGURATION_LOCKED, rocprofiler_create_context(&context));
  context = {};
  start_tool([&] {
    OK(rocprofiler_is_initialized(&stage));
    CHECK(stage == -1);
    FAILS(CONFIGURATION_LOCKED, rocprofiler_force_configure(nullptr));
    roctxMarkA("during start-up");
    want_calls();
  });
  mark(1);
  CHECK(enters == 1);

  rocprofiler_context_id_t late{};
  rocprofiler_callback_thread_t thread{};
  FAILS(CONFIGURATION_LOCKED, rocprofiler_force_configure(nullptr));
  FAILS(CONFIGURATION_LOCKED, rocprofiler_create_context(&late));
  FAILS(CONFIGURATION_LOCKED,
        rocprofiler_create_buffer(context, 1, 1, kLossless, count_batch, nullptr, &buffer));
  FAILS(CONFIGURATION_LOCKED, rocprofiler_configure_callback_tracing_service(
                                  context, kCalls, nullptr, 0, count_call, nullptr));
  FAILS(CONFIGURATION_LOCKED,
        rocprofiler_configure_buffer_tracing_service(context, kRecords, nullptr, 0, buffer));
  FAILS(CONFIGURATION_LOCKED, rocprofiler_create_callback_thread(&thread));
  FAILS(CONFIGURATION_LOCKED, rocprofiler_at_intercept_table_registration(nullptr, 0, nullptr));
  FAILS(CONTEXT_NOT_FOUND, rocprofiler_start_context(late));
}

SCENARIO(wrong_use) {
  start_tool([] {
    const auto configure = [](rocprofiler_context_id_t id, uint32_t kind, int32_t operation) {
      auto* with_any_number = reinterpret_cast<rocprofiler_status_t (*)(
          rocprofiler_context_id_t, uint32_t, const int32_t*, size_t,
          rocprofiler_callback_tracing_cb_t, void*)>(
          reinterpret_cast<void*>(rocprofiler_configure_callback_tracing_service));
      return with_any_number(id, kind, &operation, 1, count_call, nullptr);
    };
    FAILS(CONTEXT_ID_NOT_ZERO, rocprofiler_create_context(&context));
    FAILS(INVALID_ARGUMENT, rocprofiler_create_context(nullptr));
    FAILS(CONTEXT_NOT_FOUND, configure({12}, kCalls, 0));
    FAILS(KIND_NOT_FOUND, configure(context, ROCPROFILER_CALLBACK_TRACING_NONE, 0));
    FAILS(KIND_NOT_FOUND, configure(context, 9999, 0));
    FAILS(OPERATION_NOT_FOUND, configure(context, kCalls, -1));
    FAILS(OPERATION_NOT_FOUND, configure(context, kCalls, 9999));
    FAILS(INVALID_ARGUMENT, rocprofiler_configure_callback_tracing_service(context, kCalls, nullptr,
                                                                           0, nullptr, nullptr));
    FAILS(INVALID_ARGUMENT, rocprofiler_configure_callback_tracing_service(context, kCalls, nullptr,
                                                                           1, count_call, nullptr));
    OK(configure(context, kCalls, ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop));
    FAILS(SERVICE_ALREADY_CONFIGURED, configure(context, kCalls, 0));

    FAILS(BUFFER_NOT_FOUND, rocprofiler_configure_buffer_tracing_service(context, kRecords, nullptr,
                                                                         0, {context.handle}));
    FAILS(INVALID_ARGUMENT,
          rocprofiler_create_buffer(context, 1, 1, kLossless, nullptr, nullptr, &buffer));
    want_records();
    FAILS(SERVICE_ALREADY_CONFIGURED,
          rocprofiler_create_buffer(context, 1, 1, kLossless, count_batch, nullptr, &buffer));
    FAILS(THREAD_NOT_FOUND, rocprofiler_assign_callback_thread(buffer, {5}));
    FAILS(CONTEXT_NOT_FOUND, rocprofiler_stop_context(context));
  });
  roctxRangePushA("filtered out");
  roctxRangePop();
  CHECK(enters == 1);

  FAILS(INVALID_ARGUMENT, rocprofiler_context_is_active(context, nullptr));
  FAILS(INVALID_ARGUMENT, rocprofiler_get_timestamp(nullptr));
  FAILS(INVALID_ARGUMENT, rocprofiler_get_thread_id(nullptr));
  FAILS(INVALID_ARGUMENT, rocprofiler_is_initialized(nullptr));
  FAILS(INVALID_ARGUMENT, rocprofiler_iterate_buffer_tracing_kinds(nullptr, nullptr));
  FAILS(INVALID_ARGUMENT, rocprofiler_push_external_correlation_id(context, 0, {}));
  OK(rocprofiler_destroy_buffer(buffer));
  mark(10'000);
  FAILS(BUFFER_NOT_FOUND, rocprofiler_flush_buffer(buffer));
  FAILS(BUFFER_NOT_FOUND, rocprofiler_destroy_buffer(buffer));
  CHECK(delivered == 0);
}

SCENARIO(names) {
  for (int number = 0; number < ROCPROFILER_STATUS_LAST; ++number) {
    CHECK(std::strlen(rocprofiler_get_status_string(static_cast<rocprofiler_status_t>(number))) >
          5);
  }
  CHECK(rocprofiler_get_status_name(ROCPROFILER_STATUS_ERROR_FINALIZED) ==
        std::string("ROCPROFILER_STATUS_ERROR_FINALIZED"));
  CHECK(rocprofiler_get_status_name(ROCPROFILER_STATUS_LAST) == nullptr);

  static std::set<std::string> names;
  OK(rocprofiler_iterate_buffer_tracing_kinds(
      [](rocprofiler_buffer_tracing_kind_t kind, void*) {
        rocprofiler_iterate_buffer_tracing_kind_operations(
            kind,
            [](rocprofiler_buffer_tracing_kind_t same, int32_t operation, void*) {
              const char* family = nullptr;
              const char* name = nullptr;
              uint64_t length = 0;
              OK(rocprofiler_query_buffer_tracing_kind_name(same, &family, nullptr));
              OK(rocprofiler_query_buffer_tracing_kind_operation_name(same, operation, &name,
                                                                      &length));
              CHECK(names
                        .insert(family + (' ' + std::to_string(operation) + ' ') +
                                std::string(name, length))
                        .second);
              return 0;
            },
            nullptr);
        return 0;
      },
      nullptr));
  for (const char* name :
       {"OMPT 30 omp_callback_functions", "MARKER_NAME_API 3 roctxNameHipStream",
        "HSA_FINALIZE_EXT_API 0 hsa_ext_program_create", "MEMORY_COPY 0 MEMORY_COPY_NONE",
        "KERNEL_DISPATCH 2 KERNEL_DISPATCH_COMPLETE"}) {
    CHECK(names.contains(name));
  }
  const char* name = "";
  FAILS(OPERATION_NOT_FOUND,
        rocprofiler_query_callback_tracing_kind_operation_name(kCalls, 6, &name, nullptr));
  CHECK(name == nullptr);
  FAILS(KIND_NOT_FOUND, rocprofiler_query_callback_tracing_kind_name(
                            ROCPROFILER_CALLBACK_TRACING_LAST, &name, nullptr));
  FAILS(NOT_IMPLEMENTED,
        rocprofiler_query_buffer_tracing_kind_operation_name(
            ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT, 0, &name, nullptr));
}

SCENARIO(arguments_and_results) {
  static std::string seen;
  start_tool(want_calls);
  on_call = [](const Call& call) {
    if (call.phase != ROCPROFILER_CALLBACK_PHASE_EXIT) return;
    const auto& payload = *static_cast<Payload*>(call.payload);
    CHECK(payload.size == sizeof payload);
    seen = std::to_string(payload.retval.int32_t_retval);
    OK(rocprofiler_iterate_callback_tracing_kind_operation_args(
        call,
        [](rocprofiler_callback_tracing_kind_t, int32_t, uint32_t number, const void* address,
           int32_t levels, const char* type, const char* name, const char* value, int32_t steps,
           void* args) {
          CHECK(number == 0 && address == args);
          seen += std::string(" ") + type + ' ' + name + '=' + value + ' ' + std::to_string(steps) +
                  '/' + std::to_string(levels);
          return 0;
        },
        2, const_cast<rocprofiler_marker_api_args_t*>(&payload.args)));
  };
  roctxRangePushA("outer");
  CHECK(roctxRangePushA(nullptr) == 1 &&
        seen == std::string("1 ") + typeid(const char*).name() + " message=(null) 0/1");
  CHECK(roctxRangePop() == 1 && seen == "1");
  roctx_thread_id_t tid = 0;
  roctxGetThreadId(&tid);
  CHECK(seen ==
        std::string("0 ") + typeid(&tid).name() + " tid=" + std::to_string(gettid()) + " 1/1");
}

SCENARIO(timestamps_follow_the_boot_clock) {
  start_tool([] {});
  constexpr uint64_t kSlackNs = 1000;
  uint64_t last = 0;
  for (const uint64_t began = boot_time(); last < began + 30'000'000;) {
    const uint64_t before = boot_time();
    uint64_t now = 0;
    OK(rocprofiler_get_timestamp(&now));
    CHECK(now > last && now + kSlackNs > before && now < boot_time() + kSlackNs);
    last = now;
  }
}

SCENARIO(lossless_from_many_threads) {
  static std::map<uint64_t, Record> last_of_thread;
  static std::set<uint64_t> ids;
  on_batch = [](const std::vector<Record>& records) {
    CHECK(records.size() * sizeof(Record) <= 4096);
    for (const Record& record : records) {
      CHECK(record.size == sizeof record && record.start_timestamp < record.end_timestamp);
      CHECK(std::exchange(last_of_thread[record.thread_id], record).end_timestamp <
            record.start_timestamp);
      CHECK(ids.insert(record.correlation_id.internal).second);
    }
  };
  start_tool([] { want_records(1, 1); });  // smaller than a record
  for (int wave = 0; wave < 2; ++wave) on_threads(3, [] { mark(40'000); });
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(delivered == 240'000 && dropped == 0 && last_of_thread.size() == 6);
  finalize_now();
}

SCENARIO(the_watermark_is_exact) {
  start_tool([] { want_records(1 << 16, 100 * sizeof(Record)); });
  for (uint64_t round = 0; round < 3; ++round) {
    mark(99);
    std::this_thread::sleep_for(10ms);
    CHECK(delivered == round * 100);
    mark(1);
    wait_until([=] { return delivered == (round + 1) * 100; });
  }
}

SCENARIO(discarding_is_counted) {
  start_tool([] { want_records(4096, 1 << 20, kDiscard); });
  mark(1000);
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(delivered == 4096 / sizeof(Record) && delivered + dropped == 1000);
}

SCENARIO(discarding_under_load_adds_up) {
  start_tool([] { want_records(4096, 4096, kDiscard); });
  on_threads(3, [] { mark(30'000); });
  wait_until([] { return delivered > 0; });
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(delivered + dropped == 90'000);
}

SCENARIO(callback_threads) {
  static std::string notices;
  static std::atomic<int> deliverer;
  on_batch = [](const std::vector<Record>&) { deliverer = gettid(); };
  start_tool([] {
    const auto before = [](rocprofiler_runtime_library_t, void*) { notices += '('; };
    const auto after = [](rocprofiler_runtime_library_t, void*) { notices += ')'; };
    OK(rocprofiler_at_internal_thread_create(before, after, ROCPROFILER_LIBRARY, nullptr));
    OK(rocprofiler_at_internal_thread_create(before, after, ROCPROFILER_HIP_LIBRARY, nullptr));
    want_records();
    rocprofiler_callback_thread_t own{};
    OK(rocprofiler_create_callback_thread(&own));
    OK(rocprofiler_assign_callback_thread(buffer, own));
  });
  mark(1);
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(notices == "()()" && deliverer != 0 && deliverer != gettid());
}

SCENARIO(a_callback_that_calls_roctx) {
  start_tool(want_calls);
  on_call = [](const Call&) { roctxMarkA("echo"); };
  mark(1);
  CHECK(enters == 3 && exits == 3);
}

SCENARIO(a_buffer_callback_that_calls_roctx_and_flushes) {
  on_batch = [](const std::vector<Record>& records) {
    mark(2 * records.size());
    FAILS(BUFFER_BUSY, rocprofiler_flush_buffer(buffer));
    FAILS(BUFFER_BUSY, rocprofiler_destroy_buffer(buffer));
  };
  start_tool([] { want_records(4096, 0); });
  mark(100'000);
  OK(rocprofiler_flush_buffer(buffer));
  finalize_now();
  CHECK(delivered == 300'000);
}

SCENARIO(a_tracing_callback_that_flushes) {
  start_tool([] {
    want_calls();
    want_records();
  });
  on_call = [](const Call&) { OK(rocprofiler_flush_buffer(buffer)); };
  mark(100);
  CHECK(delivered == 99);
}

SCENARIO(starting_and_stopping_under_load) {
  start_tool([] {
    want_calls();
    want_records();
  });
  {
    const std::jthread switcher([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        OK(rocprofiler_stop_context(context));
        std::this_thread::sleep_for(20us);
        OK(rocprofiler_start_context(context));
        std::this_thread::sleep_for(20us);
      }
    });
    on_threads(3, [] {
      while (enters < 50'000) mark(1);
    });
  }
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(enters == exits && delivered == enters);
}

SCENARIO(finalizing_early_under_load) {
  start_tool([] {
    want_calls();
    want_records();
  });
  const std::jthread finalizer([] {
    wait_until([] { return enters > 20'000; });
    finalize_now();
    finalize_now();
  });
  on_threads(3, [] {
    while (finalizations == 0) mark(1);
    mark(100);
  });
  CHECK(enters == exits && delivered == enters);
  FAILS(CONFIGURATION_LOCKED, rocprofiler_start_context(context));
}

SCENARIO(external_ids) {
  static std::vector<uint64_t> seen;
  start_tool(want_calls);
  on_call = [](const Call& call) {
    if (call.phase == ROCPROFILER_CALLBACK_PHASE_ENTER && seen.empty()) {
      OK(rocprofiler_push_external_correlation_id(context, call.thread_id, {1}));
    }
    seen.push_back(call.correlation_id.external.value);
  };
  roctx_thread_id_t main_thread = 0;
  OK(rocprofiler_get_thread_id(&main_thread));
  mark(1);
  on_threads(1, [=] {
    const auto self = static_cast<uint64_t>(gettid());
    mark(1);
    OK(rocprofiler_push_external_correlation_id(context, self, {2}));
    OK(rocprofiler_push_external_correlation_id(context, main_thread, {3}));
    mark(1);
  });
  mark(1);
  for (const uint64_t expected : {3U, 1U, 0U}) {
    rocprofiler_user_data_t popped{9};
    OK(rocprofiler_pop_external_correlation_id(context, main_thread, &popped));
    CHECK(popped.value == expected);
  }
  mark(1);
  CHECK((seen == std::vector<uint64_t>{0, 1, 1, 1, 2, 2, 3, 3, 0, 0}));
}

SCENARIO(requested_external_ids) {
  on_batch = [](const std::vector<Record>& records) {
    CHECK(records.size() == 2 && records[1].correlation_id.external.value == 5);
    CHECK(records[0].correlation_id.external.value == 100 + records[0].correlation_id.internal);
  };
  start_tool([] {
    want_records();
    const auto request = [](uint64_t, rocprofiler_context_id_t,
                            rocprofiler_external_correlation_id_request_kind_t kind,
                            int32_t operation, uint64_t internal, rocprofiler_user_data_t* external,
                            void*) {
      CHECK(kind == ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_MARKER_CORE_API);
      external->value = 100 + internal;
      return operation == ROCPROFILER_MARKER_CORE_API_ID_roctxMarkA ? 0 : 1;
    };
    OK(rocprofiler_configure_external_correlation_id_request_service(context, nullptr, 0, request,
                                                                     nullptr));
    FAILS(SERVICE_ALREADY_CONFIGURED, rocprofiler_configure_external_correlation_id_request_service(
                                          context, nullptr, 0, request, nullptr));
    OK(rocprofiler_push_external_correlation_id(context, static_cast<uint64_t>(gettid()), {5}));
  });
  mark(1);
  roctxRangePop();
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(delivered == 2);
}

SCENARIO(intercept_tables) {
  static roctxRangePushA_fn_t next;
  static std::vector<int> offered;
  start_tool([] {
    want_calls();
    OK(rocprofiler_at_intercept_table_registration(
        [](rocprofiler_intercept_table_t type, uint64_t version, uint64_t, void** tables,
           uint64_t count, void*) {
          CHECK(version == 600 && count == 1);
          offered.push_back(type);
          if (type != ROCPROFILER_MARKER_CORE_TABLE) return;
          next = std::exchange(static_cast<roctxCoreApiTable_t*>(tables[0])->roctxRangePushA_fn,
                               [](const char* name) { return 40 + next(name); });
        },
        ROCPROFILER_MARKER_CORE_TABLE | ROCPROFILER_MARKER_NAME_TABLE, nullptr));
  });
  CHECK(roctxRangePushA("first") == 40 && roctxRangePushA("second") == 41 && enters == 2);
  CHECK(
      (offered == std::vector<int>{ROCPROFILER_MARKER_CORE_TABLE, ROCPROFILER_MARKER_NAME_TABLE}));
}

SCENARIO(a_child_delivers_only_its_own_records) {
  on_batch = [](const std::vector<Record>& records) {
    CHECK(records.at(0).thread_id == static_cast<uint64_t>(getpid()));
  };
  start_tool([] { want_records(); });
  mark(5);
  if (fork() == 0) {
    mark(100'000);
    OK(rocprofiler_flush_buffer(buffer));
    _exit(delivered == 100'000 ? 0 : 1);
  }
  int status = 1;
  wait(&status);
  OK(rocprofiler_flush_buffer(buffer));
  CHECK(status == 0 && delivered == 5);
}

SCENARIO(the_main_thread_ends_first) {
  std::atexit([] { CHECK(finalizations == 1 && delivered == 15); });
  start_tool([] {
    want_records();
    rocprofiler_callback_thread_t idle{};
    OK(rocprofiler_create_callback_thread(&idle));
  });
  mark(5);
  std::thread([] {
    std::this_thread::sleep_for(600ms);  // the process must not end under it
    mark(10);
  }).detach();
  pthread_exit(nullptr);
}

SCENARIO(another_thread_marks_during_start_up) {
  std::jthread other;
  start_tool([&] {
    want_calls();
    other = std::jthread(mark, 1);
    std::this_thread::sleep_for(50ms);
    mark(1);
  });
  other.join();
  CHECK(enters == 1);
}

SCENARIO(start_up_waits_for_a_thread_that_marks) {
  start_tool([] {
    want_calls();
    on_threads(2, [] { mark(100); });
  });
  mark(1);
  CHECK(enters == 1);
}

void intercept_with(void (*action)()) {
  OK(rocprofiler_at_intercept_table_registration(
      [](rocprofiler_intercept_table_t, uint64_t, uint64_t, void**, uint64_t, void* function) {
        reinterpret_cast<void (*)()>(function)();
      },
      ROCPROFILER_MARKER_CORE_TABLE, reinterpret_cast<void*>(action)));
}

SCENARIO(an_interceptor_waits_for_a_thread_that_marks) {
  start_tool([] {
    want_calls();
    intercept_with([] { on_threads(2, [] { mark(100); }); });
  });
  mark(1);
  CHECK(enters == 1);
}

void mark_in_child_of_another_thread(uint64_t reported) {
  on_threads(1, [=] {
    if (fork() == 0) {
      mark(3);
      _exit(enters == reported ? 0 : 1);
    }
    int status = 1;
    wait(&status);
    CHECK(status == 0);
  });
}

SCENARIO(a_child_of_start_up) {
  start_tool([] {
    want_calls();
    mark_in_child_of_another_thread(0);
  });
}

SCENARIO(a_child_of_the_hand_over) {
  start_tool([] {
    want_calls();
    intercept_with([] {
      static bool has_forked = false;
      if (!std::exchange(has_forked, true)) mark_in_child_of_another_thread(3);
    });
  });
  mark(1);
}

SCENARIO(finalizing_from_a_buffer_callback) {
  static std::atomic<bool> has_marked;
  on_batch = [](const std::vector<Record>&) {
    wait_until([] { return has_marked.load(); });
    finalize_now();
  };
  start_tool([] { want_records(4096, 2048); });
  mark(1000);
  has_marked = true;
  wait_until([] { return finalizations == 1; });
  CHECK(delivered == 1000);
}

SCENARIO(exiting_from_a_buffer_callback) {
  static std::atomic<bool> holds_batch;
  std::atexit([] { CHECK(finalizations == 1); });
  on_batch = [](const std::vector<Record>& records) {
    CHECK(records.size() == 1);
    holds_batch = true;
    wait_until([] { return !holds_batch; });
    std::exit(0);
  };
  start_tool([] { want_records(4096, 1); });
  mark(1);
  wait_until([] { return holds_batch.load(); });
  mark(999);
  holds_batch = false;
  pause();
}

SCENARIO(marks_in_a_signal_handler_add_up) {
  static const pthread_t main_thread = pthread_self();
  static std::atomic<uint64_t> handled;
  std::signal(SIGUSR1, [](int) {
    mark(1);
    ++handled;
  });
  // The main thread is in its flush whenever this runs.
  on_batch = [](const std::vector<Record>&) {
    const uint64_t before = handled;
    if (before == 3) return;
    pthread_kill(main_thread, SIGUSR1);
    wait_until([=] { return handled > before; });
  };
  start_tool([] { want_records(); });
  for (int round = 0; round < 4; ++round) {
    mark(1);
    OK(rocprofiler_flush_buffer(buffer));
  }
  CHECK(delivered == 4 && dropped == 3);
}

}  // namespace

int main(int argc, char** argv) { scenarios.at(argv[argc - 1])(); }
