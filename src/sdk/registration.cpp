#include "sdk/registration.h"

#include <rocprofiler-sdk/version.h>

#include <cstdlib>
#include <mutex>

#include "ring/bell.h"
#include "sdk/buffer.h"
#include "sdk/context.h"
#include "sdk/discovery.h"
#include "sdk/lasting.h"
#include "sdk/message.h"
#include "sdk/ompt/start.h"
#include "sdk/routes.h"
#include "sdk/tables.h"

namespace furrow::sdk {
namespace {

constexpr uint32_t kFirstToolHandle = 0x7001;  // so that zeroed or stray handles match nothing

constinit std::atomic<Stage> starting{kNotYet};
constinit std::atomic<Stage> ending{kNotYet};
constinit std::atomic<int> finalizers_running{0};
constinit std::mutex start_mutex;
constinit std::atomic<Tool*> tool_in_start_up{nullptr};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_starts_tools = false;

std::vector<Tool*>& tools() { return lasting<std::vector<Tool*>>(); }

// Leaves no callback of the tool running or to come, but for those of its buffers.
void silence(Tool& tool) {
  tool.is_silenced = true;
  // First let the calls under way finish whole. Then refuse the ends of OpenMP's longer scopes.
  for (const uint32_t state : {Context::kStoppedForGood, Context::kClosed}) {
    for (Context* context : contexts()) {
      if (context->tool == &tool) context->retire(state);
    }
    Thread::wait_for_visits();
  }
}

void finalize(Tool& tool) {
  if (tool.is_finalized.exchange(true)) return;
  silence(tool);
  flush_buffers_of(tool);
  ++finalizers_running;
  if (tool.hooks.finalize != nullptr) tool.hooks.finalize(tool.hooks.tool_data);
  --finalizers_running;
}

void finalize_early(rocprofiler_client_id_t id) {
  const size_t index = id.handle - kFirstToolHandle;
  if (index < tools().size()) finalize(*tools()[index]);
}

void finalize_all() {
  if (Stage expected = kNotYet; !ending.compare_exchange_strong(expected, kUnderWay)) return;
  ompt::leave_runtime();
  for (Tool* tool : tools()) finalize(*tool);
  ending = kDone;
}

void enrol(const FoundTool& found) {
  const auto priority = static_cast<uint32_t>(tools().size());
  if (priority == kMostTools) {
    warn({"the tool ", found.origin, " was left out, because there can be only ",
          std::to_string(kMostTools)});
    return;
  }
  tools().push_back(
      new Tool{priority, found.configure, found.origin, {nullptr, kFirstToolHandle + priority}});
}

void configure(Tool& tool) {
  tool_in_start_up = &tool;
  const auto priority = static_cast<uint32_t>(tool.index);
  if (const auto* hooks =
          tool.configure(ROCPROFILER_VERSION, ROCPROFILER_VERSION_STRING, priority, &tool.id)) {
    tool.hooks = *hooks;
  } else {
    finalize(tool);
  }
}

void initialize(Tool& tool) {
  if (tool.hooks.initialize == nullptr) return;
  tool_in_start_up = &tool;
  const int result = tool.hooks.initialize(finalize_early, tool.hooks.tool_data);
  if (result == 0) return;
  warn({"the tool ", tool.name(), " gets no events, because its initialiser returned ",
        std::to_string(result)});
  silence(tool);
}

void run_start_up(rocprofiler_configure_func_t forced) {
  const ring::KeepErrno keep;
  this_thread_starts_tools = true;
  starting = kUnderWay;
  Clock::trust_counter_if_steady();
  for (const FoundTool& found : find_tools(forced)) enrol(found);
  for (Tool* tool : tools()) configure(*tool);
  for (Tool* tool : tools()) initialize(*tool);
  tool_in_start_up = nullptr;
  open_routes();
  // After the tools' start, so that it runs before the destructors of what they made there.
  std::atexit(finalize_all);
  starting = kDone;
  this_thread_starts_tools = false;
}

// Returns whether this call did the starting.
bool start_once(rocprofiler_configure_func_t forced) {
  if (starting == kDone || this_thread_starts_tools) return false;
  {
    const std::lock_guard lock(start_mutex);
    if (starting == kDone) return false;
    run_start_up(forced);
  }
  announce_early_tables();
  ompt::greet_tools_if_early();
  return true;
}

[[gnu::constructor]] void start_at_load_if_asked() {
  if (is_switched_on("ROCPROFILER_LIBRARY_CTOR")) start_tools();
}

}  // namespace

size_t tool_count() { return tools().size(); }

Stage start_stage() { return starting; }

Stage end_stage() {
  const Stage stage = ending;
  return stage == kNotYet && finalizers_running != 0 ? kUnderWay : stage;
}

bool start_tools() {
  start_once(nullptr);
  return starting == kDone;
}

Tool* tool_being_started() { return tool_in_start_up; }

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_force_configure(rocprofiler_configure_func_t configure_func) {
  if (start_stage() != kNotYet) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  // AMD's runtimes look for this, and then come to the SDK although they can see no tool.
  setenv("ROCPROFILER_REGISTER_FORCE_LOAD", "1", 1);
  if (!start_once(configure_func)) return ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;
  tell_roctx_of_tools();
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_is_initialized(int* status) {
  if (status == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *status = start_stage();
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_is_finalized(int* status) {
  if (status == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *status = end_stage();
  return ROCPROFILER_STATUS_SUCCESS;
}
