#include "sdk/device/attach.h"

#include "sdk/device/allocations.h"
#include "sdk/device/code_objects.h"
#include "sdk/device/copies.h"
#include "sdk/device/queues.h"
#include "sdk/device/runtime.h"
#include "sdk/device/scratch.h"
#include "sdk/device/watcher.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

constinit std::atomic<bool> is_attached{false};

}  // namespace

void attach(HsaHeading& root) {
  const bool kernels = is_wanted(kKernelDispatch) || is_recorded(Domain::kKernel);
  const bool copying = is_wanted(kMemoryCopy) || is_recorded(Domain::kCopy);
  const bool allocations = is_wanted(kMemoryAllocation) || is_recorded(Domain::kAlloc);
  const bool scratch = is_wanted(kScratchMemory) || is_recorded(Domain::kAlloc);
  const bool code = kernels || is_wanted(kCodeObject);
  if (!copying && !allocations && !scratch && !code) return;

  const ring::KeepErrno keep;
  if (!read_functions(root)) {
    return admit_gap("GPU work or memory on this version of the HSA runtime");
  }
  is_attached = true;
  const bool has_gpu = find_devices();
  const bool sees_scratch = scratch && watch_scratch();
  if (has_gpu && is_wanted(kScratchMemory) && !sees_scratch) {
    admit_gap("scratch memory, which HSA runtimes before ROCm 6.1 do not report");
  }
  if (kernels || copying) watch_signals();
  if (kernels || sees_scratch) watch_queues(kernels);
  if (copying) watch_copies();
  if (allocations) watch_allocations();
  if (code) watch_code_objects();
}

void detach() {
  if (!is_attached.exchange(false)) return;
  const ring::KeepErrno keep;
  Watcher& watcher = Watcher::get();
  watcher.catch_up();
  watcher.admit_unfinished("the HSA runtime shut down");
  watcher.let_go();
  forget_signals();
  forget_queues();
  unload_code_objects();
  forget_kernels();
}

void before_early_end(const Tool& tool) {
  if (!is_attached) return;
  Watcher::get().catch_up();
  Watcher::get().admit_unfinished("the tool " + std::string(tool.name()) + " was finalised", &tool);
}

void before_exit() {
  if (!is_attached) return;
  Watcher::get().catch_up();
  Watcher::get().admit_unfinished("the program exited");
  unload_code_objects();
}

}  // namespace furrow::sdk::device
