#include "rocprofiler/sdk/registration.h"

#include <rocprofiler-sdk/version.h>

#include <cstdlib>

#include "common/model/sdk_link.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/attach.h"
#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/support/wait.h"
#include "inprocess/support/warning.h"
#include "rocprofiler/sdk/buffer.h"
#include "rocprofiler/sdk/context.h"
#include "rocprofiler/sdk/discovery.h"
#include "rocprofiler/sdk/ompt/start.h"
#include "rocprofiler/sdk/routes.h"
#include "rocprofiler/sdk/tables.h"

namespace furrow::sdk {
namespace {

constexpr uint32_t kFirstToolHandle = 0x7001;  // so that zeroed or stray handles match nothing

constinit std::atomic<Stage> starting{kNotYet};
constinit std::atomic<Stage> finishing{kNotYet};
constinit std::atomic<int> finalizers_running{0};
constinit std::atomic<uint32_t> starter{0};  // the thread's id
constinit std::atomic<Tool*> tool_in_start_up{nullptr};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_starts_tools = false;

std::vector<Tool*>& tools() { return global<std::vector<Tool*>>(); }

bool lives(uint32_t tid) { return !thread_is_gone(process_id(), tid); }

void retire_contexts(const Tool& tool, uint32_t state) {
  for (Context* context : contexts()) {
    if (context->tool == &tool) context->retire(state);
  }
}

// Leaves no callback of the tool running or to come, but for those of its buffers.
void silence(Tool& tool) {
  tool.is_silenced = true;
  // First let the calls under way finish whole. Then refuse the ends of OpenMP's longer scopes.
  for (const uint32_t state : {Context::kStoppedForGood, Context::kClosed}) {
    retire_contexts(tool, state);
    Thread::wait_for_tool_scopes();
  }
}

// An early end and the exit may both be here. The first to have flushed calls the finaliser.
void finalize(Tool& tool) {
  if (tool.finalizer != 0) return;
  if (finishing == kNotYet)
    amd::flush_devices("the tool " + std::string(tool.name()) + " was finalised", tool.index);
  silence(tool);
  flush_buffers_of(tool);
  if (uint32_t nobody = 0; !tool.finalizer.compare_exchange_strong(nobody, thread_id())) return;
  ++finalizers_running;
  if (tool.hooks.finalize != nullptr) tool.hooks.finalize(tool.hooks.tool_data);
  --finalizers_running;
  tool.is_finalized = true;
}

void finalize_early(rocprofiler_client_id_t id) {
  const size_t index = id.handle - kFirstToolHandle;
  if (index >= tools().size() || tools()[index]->asked_to_end.exchange(true)) return;
  Tool& tool = *tools()[index];
  if (!Thread::current().delivers_buffers) {
    finalize(tool);
    return;
  }
  // The last records can be delivered only once this callback has returned. If there is no thread
  // to wait for that, the exit does.
  retire_contexts(tool, Context::kStoppedForGood);
  amd::consumer::start_thread(
      [](void* ending_tool) -> void* {
        finalize(*static_cast<Tool*>(ending_tool));
        return nullptr;
      },
      &tool);
}

void finalize_all() {
  if (Stage expected = kNotYet; !finishing.compare_exchange_strong(expected, kUnderWay)) return;
  ompt::leave_runtime();
  amd::finish_devices();
  for (Tool* tool : tools()) {
    finalize(*tool);
    // Else the process would end in the middle of another thread's call to the finaliser.
    wait_until(UINT64_MAX, [tool] {
      return tool->is_finalized || tool->finalizer == thread_id() || !lives(tool->finalizer);
    });
  }
  finishing = kDone;
}

void add_tool(const FoundTool& found) {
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
  const KeepErrno keep;
  this_thread_starts_tools = true;
  starter = thread_id();
  Clock::trust_counter_if_steady();
  for (const FoundTool& found : find_tools(forced)) add_tool(found);
  for (Tool* tool : tools()) configure(*tool);
  for (Tool* tool : tools()) initialize(*tool);
  tool_in_start_up = nullptr;
  open_routes();
  // After the tools' start, so that it runs before the destructors of what they made there.
  std::atexit(finalize_all);
  for (const Tool* tool : tools()) {
    before_destructors_of(reinterpret_cast<void*>(tool->configure),
                          [](void* /*nothing*/) { finalize_all(); });
  }
  starting = kDone;
  this_thread_starts_tools = false;
}

void wait_for_starter() {
  static constinit std::atomic<bool> gave_up{false};
  const KeepErrno keep;
  const bool is_gone = wait_until(deadline_in(kToolStartTimeoutSeconds), [] {
    return gave_up || starting == kDone || (starter != 0 && !lives(starter));
  });
  if (starting == kDone || gave_up.exchange(true)) return;
  warn({is_gone ? "tools get no events from this process, because it was forked while another "
                  "thread was starting them"
                : "the tools are slow to start, or are waiting for a thread that makes traced "
                  "calls; they are not told of the calls made until they have started"});
}

// Returns whether this call did the starting.
bool start_once(rocprofiler_configure_func_t forced) {
  if (starting == kDone || this_thread_starts_tools) return false;
  if (Stage expected = kNotYet; !starting.compare_exchange_strong(expected, kUnderWay)) {
    wait_for_starter();
    return false;
  }
  run_start_up(forced);
  announce_early_tables();
  ompt::send_entry_points_if_early();
  return true;
}

[[gnu::constructor]] void start_at_load_if_asked() {
  if (is_switched_on("ROCPROFILER_LIBRARY_CTOR")) start_tools();
}

}  // namespace

size_t tool_count() { return tools().size(); }

Stage start_stage() { return starting; }

Stage end_stage() {
  const Stage stage = finishing;
  return stage == kNotYet && finalizers_running != 0 ? kUnderWay : stage;
}

bool start_tools() {
  start_once(nullptr);
  return starting == kDone;
}

Tool* tool_being_started() { return tool_in_start_up; }

}  // namespace furrow::sdk

using namespace furrow::sdk;

bool rocprofiler_furrow_start_tools() { return start_tools(); }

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
