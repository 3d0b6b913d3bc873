#include "inprocess/sources/amd/attach.h"

#include "common/support/keep_errno.h"
#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/device/code_objects.h"
#include "inprocess/sources/amd/device/poller.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

constinit std::atomic<bool> is_attached{false};

}  // namespace

void attach_devices(HsaTableHeader& root) {
  using enum consumer::Topic;
  using consumer::wants;
  const bool kernels = wants(kKernels) || is_recorded(Domain::kKernel);
  const bool copying = wants(kCopies) || is_recorded(Domain::kCopy);
  const bool allocations = wants(kAllocations) || is_recorded(Domain::kAlloc);
  const bool scratch = wants(kScratch) || is_recorded(Domain::kAlloc);
  const bool code = kernels || wants(kCodeObjects);
  if (!copying && !allocations && !scratch && !code) return;

  const KeepErrno keep;
  if (!read_functions(root)) {
    return report_unrecorded("GPU work or memory on this version of the HSA runtime");
  }
  is_attached = true;
  const bool has_gpu = find_devices();
  const bool sees_scratch = scratch && watch_scratch();
  if (has_gpu && wants(kScratch) && !sees_scratch) {
    report_unrecorded("scratch memory, which HSA runtimes before ROCm 6.1 do not report");
  }
  if (kernels || copying) watch_signals();
  if (kernels || sees_scratch) watch_queues(kernels);
  if (copying) watch_copies();
  if (allocations) watch_allocations();
  if (code) watch_code_objects();
}

void detach_devices() {
  if (!is_attached.exchange(false)) return;
  const KeepErrno keep;
  Poller::get().flush("the HSA runtime shut down", std::nullopt);
  Poller::get().shut_down();
  forget_signals();
  forget_queues();
  unload_code_objects();
  forget_kernels();
}

void flush_devices(std::string_view when, std::optional<size_t> tool) {
  if (is_attached) Poller::get().flush(when, tool);
}

void finish_devices() {
  flush_devices("the program exited", std::nullopt);
  if (is_attached) unload_code_objects();
}

}  // namespace furrow::amd
