// Furrow as an OMPT tool: how it starts, and the events that stand alone.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

#include "probe/gate.h"
#include "probe/session.h"
#include "sources/openmp/callback.h"
#include "sources/openmp/subscriptions.h"

namespace furrow::openmp {
namespace {

using ompt::Data;

void on_thread_begin(int kind, Data* /*thread*/) {
  static constexpr Variants kBegin("thread_begin");
  static constinit std::atomic<uint32_t> workers{0};
  Callback callback;
  if (kind == ompt::kThreadWorker) {
    probe::FixedText<32> name;
    name << "OpenMP worker " << ++workers;
    callback.recorder().name_thread(ring::NameSource::kRuntime, name.view());
  }
  callback.mark(kBegin[kind], nullptr);
}

void on_thread_end(Data* /*thread*/) { Callback().mark(operation("thread_end"), nullptr); }

void on_flush(Data* /*thread*/, const void* return_address) {
  Callback().mark(operation("flush"), return_address);
}

void on_cancel(Data* /*task*/, int flags, const void* return_address) {
  Callback().mark(operation("cancel"), return_address, {static_cast<uint32_t>(flags)});
}

// libomp's last argument is not a code address here, so the message is the name.
void on_error(int severity, const char* message, size_t length, const void* /*address*/) {
  static constexpr Variants kError("error");
  const std::string_view text =
      message == nullptr
          ? ""
          : std::string_view(message, strnlen(message, std::min(length, kMaxNameBytes)));
  Callback().recorder().mark(kError[severity], probe::Subject::text(text));
}

int initialize(ompt::Lookup lookup, int /*initial_device*/, Data* /*tool_data*/) {
  const auto set_callback = reinterpret_cast<ompt::SetCallback>(lookup("ompt_set_callback"));
  if (set_callback == nullptr) return 0;
  Callback::set_runtime(reinterpret_cast<const void*>(lookup));

  const Subscriber subscribe(set_callback);
  subscribe(ompt::kThreadBegin, on_thread_begin);
  subscribe(ompt::kThreadEnd, on_thread_end);
  subscribe(ompt::kFlush, on_flush);
  subscribe(ompt::kCancel, on_cancel);
  subscribe(ompt::kError, on_error);
  subscribe_to_regions(subscribe);
  subscribe_to_tasks(subscribe);
  subscribe_to_mutexes(subscribe);
  return 1;
}

constinit ompt::Tool tool{initialize, [](Data* /*tool_data*/) {}, {}};

bool is_wanted() {
  return probe::session::join() &&
         (probe::gate::listeners(Domain::kOpenMp) & probe::gate::kRecorder) != 0;
}

void report_other_tool() {
  probe::session::remark(
      Notice::kOpenMpToolOff,
      {"the program has an OMPT tool of its own, and the runtime takes only one"});
}

// The runtime asks the first ompt_start_tool that it finds, and the program's comes before ours.
[[gnu::constructor]] void check_for_tool_in_program() {
  if (!is_wanted()) return;
  probe::Module module;
  module.find(dlsym(RTLD_DEFAULT, "ompt_start_tool"));
  if (module.is_program) report_other_tool();
}

}  // namespace

// A runtime takes one tool. If the program brings its own, it keeps it.
extern "C" [[gnu::visibility("default")]] ompt::Tool* ompt_start_tool(unsigned version,
                                                                      const char* vendor) {
  const ring::KeepErrno keep;
  const bool wanted = is_wanted();
  const auto next = reinterpret_cast<ompt::StartTool>(dlsym(RTLD_NEXT, "ompt_start_tool"));
  ompt::Tool* other = next == nullptr ? nullptr : next(version, vendor);
  dlerror();
  if (!wanted) return other;
  if (other != nullptr) {
    report_other_tool();
    return other;
  }
  if (const char* named = std::getenv("OMP_TOOL_LIBRARIES"); named != nullptr && *named != '\0') {
    probe::session::remark(Notice::kOpenMpToolOff,
                           {"OMP_TOOL_LIBRARIES names another tool; unset it"});
    return nullptr;
  }
  return &tool;
}

}  // namespace furrow::openmp
