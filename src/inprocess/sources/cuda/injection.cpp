// NVIDIA's driver loads this library, which CUDA_INJECTION64_PATH names, as it starts.
#include <dlfcn.h>

#include <cstdlib>

#include "common/model/cuda.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/cuda/calls.h"
#include "inprocess/sources/cuda/flusher.h"
#include "inprocess/sources/cuda/source.h"

// The variable may reach a process that the preloaded library does not.
#pragma weak furrow_recorder_link
#pragma weak furrow_cupti_claim

namespace furrow::cuda {
namespace {

constexpr std::string_view kOtherClient =
    "another tool or the program itself uses CUPTI, which serves one client; run it without that "
    "profiler or debugger";

bool records_work() {
  return recorder->records(Domain::kKernel) || recorder->records(Domain::kCopy);
}

void give_up_after(Result result, std::string_view what) {
  if (result == Result::kHasSubscriber) return give_up_on(what, kOtherClient);
  give_up_on(what,
             (Text() << cupti.path << " gave " << cupti.text_of(result)
                     << "; name a CUPTI that suits the driver and the GPU in " << kCuptiVariable)
                 .view());
}

void give_way() {
  if (is_forked_child()) return;
  const KeepErrno keep;
  if (records_work()) disable_activity();
  stop_flusher(Endless::kUnreported);
  unsubscribe();
  give_up_on("CUDA to the end", kOtherClient);
}

void record_work() {
  constexpr std::string_view kDeviceWork = "CUDA's kernels and copies";
  if (!start_flusher()) return give_up_on(kDeviceWork, "it cannot start a thread; check ulimit -u");
  if (const Result result = enable_activity(); !succeeds(result))
    give_up_after(result, kDeviceWork);
  // After CUPTI's own handlers, and so to run before them.
  std::atexit([] { stop_flusher(Endless::kUnfinished); });
}

void attach() {
  // Read first, since Furrow's own calls pass for the program's.
  CuptiClaim& claim = *furrow_cupti_claim();
  if (claim.is_made) return give_up_on("CUDA", kOtherClient);

  void* driver = dlopen(kDriverLibrary, RTLD_LAZY | RTLD_NOLOAD);
  if (Text problem; !cupti.load(version_of_driver(driver), problem))
    return give_up_on("CUDA", problem.view());
  if (const Result result = subscribe(); !succeeds(result)) return give_up_after(result, "CUDA");
  if (const Result result = enable_calls(); !succeeds(result)) {
    unsubscribe();
    return give_up_after(result, "CUDA");
  }
  if (records_work()) record_work();
  claim.give_way = give_way;
}

}  // namespace

// Always succeeds, so that the driver starts whatever becomes of the recording.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static constinit std::atomic<bool> has_begun{false};
  if (has_begun.exchange(true) || &furrow_recorder_link == nullptr ||
      &furrow_cupti_claim == nullptr)
    return 1;
  const KeepErrno keep;
  recorder = furrow_recorder_link();
  if (recorder != nullptr) attach();
  return 1;
}

}  // namespace furrow::cuda
