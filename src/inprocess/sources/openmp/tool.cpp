// Furrow as an OMPT tool: how it starts, and the events that stand alone.
#include "inprocess/sources/openmp/tool.h"

#include <dlfcn.h>
#include <strings.h>

#include <cstdlib>
#include <cstring>

#include "common/model/sdk_link.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/sdk_loader.h"
#include "inprocess/recorder/session.h"
#include "inprocess/sources/openmp/callback.h"

namespace furrow::openmp {
namespace {

void on_thread_begin(ompt_thread_t kind, ompt_data_t* /*thread*/) {
  static constexpr Variants kBegin("thread_begin");
  static constinit std::atomic<uint32_t> workers{0};
  Callback callback;
  if (kind == ompt_thread_worker) {
    FixedText<32> name;
    name << "OpenMP worker " << ++workers;
    Callback::recorder().name_thread(ring::NameSource::kRuntime, name.view());
  }
  callback.mark(kBegin[kind], nullptr);
}

void on_thread_end(ompt_data_t* /*thread*/) { Callback().mark(operation("thread_end"), nullptr); }

void on_flush(ompt_data_t* /*thread*/, const void* return_address) {
  Callback().mark(operation("flush"), return_address);
}

void on_cancel(ompt_data_t* /*task*/, int flags, const void* return_address) {
  Callback().mark(operation("cancel"), return_address, static_cast<uint32_t>(flags));
}

// libomp's last argument is not a code address here, so the message is the name.
void on_error(ompt_severity_t severity, const char* message, size_t length,
              const void* /*address*/) {
  static constexpr Variants kError("error");
  const std::string_view text =
      message == nullptr
          ? ""
          : std::string_view(message, strnlen(message, std::min(length, kMaxNameBytes)));
  Callback::recorder().mark(kError[severity], recorder::Subject::text(text));
}

int initialize(ompt_function_lookup_t lookup, int /*initial_device*/, ompt_data_t* /*tool_data*/) {
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  if (set_callback == nullptr) return 0;
  // Not `lookup` or `set_callback`, which are the SDK's when it stands between.
  Callback::set_runtime(reinterpret_cast<const void*>(lookup("ompt_get_state")));

  const Subscriber subscribe(set_callback);
  subscribe(ompt_callback_thread_begin, on_thread_begin);
  subscribe(ompt_callback_thread_end, on_thread_end);
  subscribe(ompt_callback_flush, on_flush);
  subscribe(ompt_callback_cancel, on_cancel);
  subscribe(ompt_callback_error, on_error);
  subscribe_to_regions(subscribe);
  subscribe_to_tasks(subscribe);
  subscribe_to_mutexes(subscribe);
  subscribe_to_devices(subscribe);
  return 1;
}

constinit ompt_start_tool_result_t tool{initialize, [](ompt_data_t* /*tool_data*/) {}, {}};

constinit bool is_guest_of_sdk = false;
constinit bool program_has_tool = false;

void report_other_tool() {
  recorder::session::remark(
      Notice::kOpenMpToolOff,
      {"the program has an OMPT tool of its own, and the runtime takes only one"});
}

// A program that has the SDK may hand the runtime on to it, which shows only later.
[[gnu::destructor]] void check_that_runtime_was_shared() {
  if (program_has_tool && !is_guest_of_sdk) report_other_tool();
}

}  // namespace

bool is_recorded() {
  return recorder::session::join() && recorder::gate::is_recorded(Domain::kOpenMp);
}

// The runtime asks the first ompt_start_tool that it finds, and the program's comes before ours.
void check_for_tool_in(const LoadedObject& program) {
  if (const char* use = std::getenv("OMP_TOOL"); use != nullptr && strcasecmp(use, "disabled") == 0)
    recorder::session::remark(Notice::kOpenMpToolOff, {"OMP_TOOL is set to disabled; unset it"});
  program_has_tool = program.find("ompt_start_tool") != nullptr;
  if (program_has_tool && !recorder::tools_are_possible()) report_other_tool();
}

ompt_start_tool_result_t* find_tool_for_libgomp() {
  if (void* ask = recorder::sdk_function("rocprofiler_furrow_tool_for_libgomp")) {
    roctx_expect_tools();  // on this thread: it may be inside dlopen, which workers would wait for
    if (auto* sdk = reinterpret_cast<decltype(&rocprofiler_furrow_tool_for_libgomp)>(ask)())
      return sdk;
  }
  return is_recorded() ? &tool : nullptr;
}

}  // namespace furrow::openmp

using namespace furrow;
using namespace furrow::openmp;

ompt_start_tool_result_t* furrow_ompt_guest() {
  is_guest_of_sdk = true;
  return is_recorded() ? &tool : nullptr;
}

// A runtime takes one tool. If the program brings its own, it keeps it. The SDK shares.
ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* vendor) {
  const KeepErrno keep;
  void* next = recorder::sdk_function("ompt_start_tool");
  if (next != nullptr) {
    roctx_expect_tools();  // on this thread: it may be inside dlopen, which workers would wait for
  } else {
    next = dlsym(RTLD_NEXT, "ompt_start_tool");
  }
  ompt_start_tool_result_t* other =
      next == nullptr ? nullptr
                      : reinterpret_cast<decltype(&ompt_start_tool)>(next)(version, vendor);
  dlerror();
  if (!is_recorded() || (is_guest_of_sdk && other != nullptr)) return other;
  if (other != nullptr) {
    report_other_tool();
    return other;
  }
  if (const char* named = std::getenv("OMP_TOOL_LIBRARIES"); named != nullptr && *named != '\0') {
    recorder::session::remark(Notice::kOpenMpToolOff,
                              {"OMP_TOOL_LIBRARIES names another tool; unset it"});
    return nullptr;
  }
  return &tool;
}
