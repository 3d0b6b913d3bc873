#include "inprocess/sources/opencl/calls.h"

#include <atomic>
#include <bit>
#include <utility>

#include "generated/opencl_calls.h"
#include "inprocess/sources/opencl/driver.h"
#include "inprocess/sources/opencl/queues.h"
#include "inprocess/support/system.h"

namespace furrow::opencl {
namespace {

struct Correlations {
  uint64_t current = 0;
  IdBlock<> ids;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Correlations correlations;

uint64_t new_correlation() { return correlations.ids.next(recorder->correlations); }

// Gives a call an id, by which the work that it enqueues names its cause.
class CorrelatedCall {
 public:
  CorrelatedCall() : outer_(std::exchange(correlations.current, new_correlation())) {}
  CorrelatedCall(const CorrelatedCall&) = delete;
  CorrelatedCall& operator=(const CorrelatedCall&) = delete;
  ~CorrelatedCall() { correlations.current = outer_; }

  static uint64_t id() { return correlations.current; }

 private:
  uint64_t outer_;
};

cl_int get_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const cl_int status = driver.clGetPlatformIDs(room, platforms, count);
  if (status == kPlatformNotFound) {
    recorder->remark(Notice::kNotRecorded,
                     "any OpenCL work, since the program found no driver; see `furrow doctor`");
  }
  return status;
}

// A program often tries one kind of device after another, so only the lack of all is news.
cl_int get_devices(cl_platform_id platform, cl_ulong type, cl_uint room, cl_device_id* devices,
                   cl_uint* count) {
  const cl_int status = driver.clGetDeviceIDs(platform, type, room, devices, count);
  if (cl_uint all = 0;
      status == kDeviceNotFound &&
      driver.clGetDeviceIDs(platform, kDeviceTypeAll, 0, nullptr, &all) == kDeviceNotFound) {
    FixedText<256> text;
    text << "any OpenCL work on "
         << Answer<char>(driver.clGetPlatformInfo, platform, kPlatformName).text()
         << ", which has no device; see `furrow doctor`";
    recorder->remark(Notice::kNotRecorded, text.view());
  }
  return status;
}

// The driver's own functions go around the loader, and so around Furrow.
void* hand_out(const char* name, void* function) {
  if (function == nullptr) return nullptr;
  const auto loader = std::bit_cast<Slots>(driver);
  const auto slot = static_cast<size_t>(std::ranges::find(loader, function) - loader.begin());
  if (slot < loader.size() && calls.wrappers[slot] != nullptr) return calls.wrappers[slot];

  // Its queue may get the address of a released one, and must not be taken for that.
  if (std::string_view(name) == "clCreateCommandQueueWithPropertiesKHR" &&
      calls.next.clCreateCommandQueue != driver.clCreateCommandQueue) {
    if (void* watched = watch_queue_maker(function)) return watched;
  }

  static constinit std::atomic<bool> is_told{false};
  if (!is_told.exchange(true)) {
    FixedText<256> text;
    text << "a driver's OpenCL extension functions, or their work; the program looked up " << name;
    recorder->remark(Notice::kNotRecorded, text.view());
  }
  return function;
}

}  // namespace

const furrow::recorder::WrapperTable<Dispatch>& wrapper_table() {
  make_wrappers<CorrelatedCall>(*recorder, driver);
  return calls;
}

uint64_t current_correlation() { return correlations.current; }

void lead_wrappers_to_driver() {
  Dispatch& next = calls.next = driver;
  next.clGetPlatformIDs = get_platforms;
  next.clGetDeviceIDs = get_devices;
  next.clGetExtensionFunctionAddress = [](const char* name) {
    return hand_out(name, driver.clGetExtensionFunctionAddress(name));
  };
  next.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return hand_out(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
  if (recorder->records(Domain::kKernel) || recorder->records(Domain::kCopy)) {
    watch_queues(next);
    watch_enqueues(next);
  }
  if (recorder->records(Domain::kAlloc) || recorder->records(Domain::kCopy)) watch_memory(next);
}

}  // namespace furrow::opencl
