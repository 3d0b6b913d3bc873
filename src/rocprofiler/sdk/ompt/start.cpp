#include "rocprofiler/sdk/ompt/start.h"

#include <dlfcn.h>

#include <cstring>
#include <mutex>

#include "common/model/sdk_link.h"
#include "inprocess/sources/libgomp/attach.h"
#include "inprocess/support/libomp_alias.h"
#include "inprocess/support/warning.h"
#include "rocprofiler/sdk/discovery.h"
#include "rocprofiler/sdk/ompt/callbacks.h"
#include "rocprofiler/sdk/ompt/entry_points.h"
#include "rocprofiler/sdk/ompt/scopes.h"
#include "rocprofiler/sdk/ompt/slots.h"
#include "rocprofiler/sdk/routes.h"

namespace furrow::sdk::ompt {
namespace {

constinit std::atomic<Stage> runtime_start{kNotYet};
constinit std::atomic<Stage> runtime_end{kNotYet};
constinit std::atomic<bool> owes_entry_points{false};
constinit std::atomic<int> runtimes_awaited{1};  // one with OMPT of its own, and perhaps libgomp
constinit std::recursive_mutex start_mutex;
constinit ompt_function_lookup_t runtime_lookup = nullptr;
constinit ompt_start_tool_result_t* guest = nullptr;

bool is_wanted() { return is_routed(kOmpt); }

void send_entry_points() {
  rocprofiler_ompt_args_t args{};
  tell_tools(Thread::current(), ROCPROFILER_OMPT_ID_callback_functions, args);
}

ompt_interface_fn_t look_up_for_guest(const char* name) {
  if (std::strcmp(name, "ompt_set_callback") != 0) return runtime_lookup(name);
  return reinterpret_cast<ompt_interface_fn_t>(set_guest_callback);
}

int on_runtime_start(ompt_function_lookup_t lookup, int initial_device,
                     ompt_data_t* /*tool_data*/) {
  const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
  if (set_callback == nullptr) return 0;
  // A process may have libgomp beside LLVM's runtime. The first answers the tools' questions.
  const std::lock_guard lock(start_mutex);
  --runtimes_awaited;
  runtime_lookup = lookup;
  if (guest != nullptr) guest->initialize(look_up_for_guest, initial_device, &guest->tool_data);
  if (runtime_start != kNotYet) {
    subscribe(set_callback, start_stage() != kDone);
    return 1;
  }
  runtime_start = kUnderWay;
  look_up_entry_points(lookup);

  const bool is_early = start_stage() != kDone;
  row_length = (is_early ? kMostTools : tool_count()) + 1;
  subscribe(set_callback, is_early);
  owes_entry_points = true;
  if (start_stage() == kDone) send_entry_points_if_early();
  runtime_start = kDone;
  return 1;
}

void on_runtime_end(ompt_data_t* /*tool_data*/) {
  runtime_end = kUnderWay;
  if (guest != nullptr) guest->finalize(&guest->tool_data);
  runtime_end = kDone;
}

constinit ompt_start_tool_result_t as_tool{on_runtime_start, on_runtime_end, {}};

ompt_start_tool_result_t* offer_tool() {
  start_tools();
  if (void* find_guest = dlsym(RTLD_DEFAULT, "furrow_ompt_guest")) {
    guest = reinterpret_cast<decltype(&furrow_ompt_guest)>(find_guest)();
  }
  dlerror();
  return &as_tool;
}

// With no tool in sight nothing is started, so that one can still be forced.
bool tools_may_want_openmp() {
  if (start_stage() == kNotYet && !tools_are_in_sight()) return false;
  const bool is_too_early_to_tell = !start_tools();
  return is_too_early_to_tell || is_wanted();
}

// Under `furrow record` the preloaded library does this, and sees later copies too.
[[gnu::constructor]] void attach_to_libgomp() {
  const KeepErrno keep;
  if (!tools_are_in_sight() || dlsym(RTLD_DEFAULT, "furrow_ompt_guest") != nullptr) return;
  dlerror();
  libgomp::attach(
      LoadedObjects(),
      {rocprofiler_furrow_tool_for_libgomp, [](const LoadedObject& runtime, std::string_view why) {
         warn({"tools are not told of the OpenMP of ", runtime.title(), ", which ", why});
       }});
}

void warn_if_openmp_was_missed(std::string_view outcome) {
  // libomp has this function of libgomp's too. It shows a runtime that was linked statically.
  if (!has_openmp_runtime() && dlsym(RTLD_DEFAULT, "GOMP_parallel") == nullptr) return;
  warn({outcome, ". If the program ran any OpenMP, use `furrow record`, or preload the tools"});
}

[[gnu::destructor]] void warn_if_tools_never_started() {
  if (start_stage() == kNotYet && tools_are_in_sight()) {
    warn_if_openmp_was_missed(
        "the tools never started, because there was no ROCTx call and no OpenMP runtime reported");
  }
}

// libomptarget looks for libomp as the program starts, which is before any tool says what it wants.
[[gnu::constructor]] void let_libomptarget_report() {
  const KeepErrno keep;
  if (needs_libomp_alias() && tools_are_in_sight()) load_libomp_alias("../../");
}

}  // namespace

void send_entry_points_if_early() {
  if (owes_entry_points.exchange(false)) send_entry_points();
}

void leave_runtime() {
  if (runtime_start == kNotYet) {
    if (is_wanted()) warn_if_openmp_was_missed("the tools got no OpenMP events");
  } else {
    // Not ompt_finalize_tool, which shuts libomp down while the program may still be using it.
    end_everything();
    if (is_wanted() && needs_libomp_alias()) {
      warn(
          {"the tools got no OpenMP target events, because libomptarget could not find "
           "libomp.so; add its folder to LD_LIBRARY_PATH, or use `furrow record`"});
    }
  }
}

}  // namespace furrow::sdk::ompt

using namespace furrow::sdk;

ompt_start_tool_result_t* rocprofiler_ompt_start_tool(unsigned int /*omp_version*/,
                                                      const char* /*runtime_version*/) {
  return ompt::runtimes_awaited > 0 ? ompt::offer_tool() : nullptr;
}

ompt_start_tool_result_t* rocprofiler_furrow_tool_for_libgomp() {
  if (!ompt::tools_may_want_openmp()) return nullptr;
  ++ompt::runtimes_awaited;
  return ompt::offer_tool();
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* vendor) {
  if (ompt::tools_may_want_openmp()) return rocprofiler_ompt_start_tool(version, vendor);
  const auto next =
      reinterpret_cast<decltype(&ompt_start_tool)>(dlsym(RTLD_NEXT, "ompt_start_tool"));
  dlerror();
  // libomp's own looks for the next one after itself, which may be this one again.
  static constinit std::atomic<bool> is_asking{false};
  if (next == nullptr || is_asking.exchange(true)) return nullptr;
  ompt_start_tool_result_t* other = next(version, vendor);
  is_asking = false;
  return other;
}

rocprofiler_status_t rocprofiler_ompt_is_initialized(int* status) {
  if (status == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *status = ompt::runtime_start;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_ompt_is_finalized(int* status) {
  if (status == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *status = ompt::runtime_end;
  return ROCPROFILER_STATUS_SUCCESS;
}
