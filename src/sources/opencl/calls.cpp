#include "sources/opencl/calls.h"

#include <atomic>
#include <bit>
#include <utility>

#include "probe/system.h"
#include "sources/opencl/driver.h"
#include "sources/opencl/enqueues.h"
#include "sources/opencl/memory.h"
#include "sources/opencl/queues.h"

namespace furrow::opencl {
namespace {

// Where the entrances lead: to the driver, or to what watches it.
constinit Dispatch inner{};

struct Correlations {
  uint64_t current = 0;
  uint64_t last = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Correlations correlations;

uint64_t new_correlation() {
  constexpr uint64_t kBlock = 1024;
  // Clear of those that other runtimes in the process give.
  static constinit std::atomic<uint64_t> unclaimed{uint64_t{1} << 32};
  if (correlations.last % kBlock == 0)
    correlations.last = unclaimed.fetch_add(kBlock, std::memory_order_relaxed);
  return ++correlations.last;
}

template <typename Type>
constexpr char kLetter = std::is_pointer_v<Type> ? 'a' : (std::is_signed_v<Type> ? 's' : 'u');
template <>
constexpr char kLetter<void> = 0;

template <typename Type>
uint64_t as_word(Type value) {
  if constexpr (std::is_pointer_v<Type>) {
    return reinterpret_cast<uintptr_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename Function>
struct Signature;

template <typename Result, typename... Args>
struct Signature<Result (*)(Args...)> {
  // From "(cl_mem buffer, size_t size)" to "a buffer,u size".
  template <size_t kSize>
  static consteval std::array<char, kSize> describe(const char (&parameters)[kSize]) {
    std::array<char, kSize> text{};
    auto out = text.begin();
    std::string_view rest = parameters;
    for (const char letter : std::array<char, sizeof...(Args)>{kLetter<Args>...}) {
      const size_t end = rest.find_first_of(",)"), space = rest.rfind(' ', end);
      if (out != text.begin()) *out++ = ',';
      *out++ = letter;
      out = std::copy(&rest[space], &rest[end], out);
      rest.remove_prefix(end + 1);
    }
    return text;
  }

  static consteval CallSpec spec(const char* name, const char* args) {
    return {Domain::kOpenCl, sizeof...(Args), kLetter<Result>, name, args};
  }

  // Shared by the functions of one signature, which keeps the library small.
  [[gnu::noinline]] static Result record(Args... args, Result (*function)(Args...),
                                         const CallSpec& call) {
    const std::array<uint64_t, sizeof...(Args)> words = {as_word(args)...};
    const uint64_t outer = std::exchange(correlations.current, new_correlation());
    recorder->begin_call(call, correlations.current, words.data());
    if constexpr (std::is_void_v<Result>) {
      function(args...);
      recorder->end_call(call, 0);
      correlations.current = outer;
    } else {
      const Result result = function(args...);
      recorder->end_call(call, as_word(result));
      correlations.current = outer;
      return result;
    }
  }

  template <auto kMember, const CallSpec& kCall>
  static Result enter(Args... args) {
    return record(args..., inner.*kMember, kCall);
  }
};

#define FURROW_GAP(name)
#define FURROW_CALL(Result, name, parameters)                                              \
  constexpr auto name##_args = Signature<decltype(Dispatch::name)>::describe(#parameters); \
  constexpr CallSpec name##_spec =                                                         \
      Signature<decltype(Dispatch::name)>::spec(#name, name##_args.data());
#include "model/opencl_calls.def"
#undef FURROW_CALL
#undef FURROW_GAP

constexpr Dispatch kEntrances = {
#define FURROW_GAP(name) nullptr,
#define FURROW_CALL(Result, name, parameters) \
  Signature<decltype(Dispatch::name)>::enter<&Dispatch::name, name##_spec>,
#include "model/opencl_calls.def"
#undef FURROW_CALL
#undef FURROW_GAP
};

constexpr std::array<const char*, Slots().size()> kNames = {
#define FURROW_GAP(name) "",
#define FURROW_CALL(Result, name, parameters) #name,
#include "model/opencl_calls.def"
#undef FURROW_CALL
#undef FURROW_GAP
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
    probe::FixedText<256> text;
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
  if (slot < loader.size() && entrances()[slot] != nullptr) return entrances()[slot];

  // Its queue may get the address of a released one, and must not be taken for that.
  if (std::string_view(name) == "clCreateCommandQueueWithPropertiesKHR" &&
      inner.clCreateCommandQueue != driver.clCreateCommandQueue) {
    if (void* watched = watch_queue_maker(function)) return watched;
  }

  static constinit std::atomic<bool> is_told{false};
  if (!is_told.exchange(true)) {
    probe::FixedText<256> text;
    text << "a driver's OpenCL extension functions, or their work; the program looked up " << name;
    recorder->remark(Notice::kNotRecorded, text.view());
  }
  return function;
}

}  // namespace

std::string_view name_of_slot(size_t slot) { return kNames[slot]; }
Slots entrances() { return std::bit_cast<Slots>(kEntrances); }
uint64_t current_correlation() { return correlations.current; }

void lead_entrances_to(const Slots& loader) {
  inner = driver = std::bit_cast<Dispatch>(loader);
  inner.clGetPlatformIDs = get_platforms;
  inner.clGetDeviceIDs = get_devices;
  inner.clGetExtensionFunctionAddress = [](const char* name) {
    return hand_out(name, driver.clGetExtensionFunctionAddress(name));
  };
  inner.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return hand_out(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
  if (recorder->records(Domain::kKernel) || recorder->records(Domain::kCopy)) {
    watch_queues(inner);
    watch_enqueues(inner);
  }
  if (recorder->records(Domain::kAlloc) || recorder->records(Domain::kCopy)) watch_memory(inner);
}

}  // namespace furrow::opencl
