// A user's layer, which logs the name of each call to LAYER_LOG. Other variables make it stand for
// drivers unlike PoCL. Compiling it holds Furrow's table against Khronos's headers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <type_traits>

#include "common/model/opencl.h"

namespace {

template <typename Type>
using Passed = std::conditional_t<std::is_pointer_v<Type>, void*, Type>;
template <typename Result, typename... Args>
auto as_passed(Result (*)(Args...)) -> Passed<Result> (*)(Passed<Args>...);

using furrow::opencl::Dispatch;
static_assert(sizeof(Dispatch) == sizeof(cl_icd_dispatch));

cl_icd_dispatch next, own;
int log_file = -1;

template <auto kMember, const char* kLine, typename Result, typename... Args>
Result logged(Args... args) {
  if (log_file >= 0 && write(log_file, kLine, std::strlen(kLine)) < 0) std::abort();
  return (next.*kMember)(args...);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                         size_t* size) {
  if (what != CL_PLATFORM_NAME) return next.clGetPlatformInfo(platform, what, room, value, size);
  const char* name = std::getenv("LAYER_PLATFORM");
  if (value != nullptr) std::strncpy(static_cast<char*>(value), name, room);
  if (size != nullptr) *size = std::strlen(name) + 1;
  return CL_SUCCESS;
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info, size_t, void* value, size_t*) {
  *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint, const cl_icd_dispatch* target, cl_uint* count,
                   const cl_icd_dispatch** table) {
  next = *target;
  if (const char* path = std::getenv("LAYER_LOG"))
    log_file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

#define FURROW_GAP(name) static_assert(offsetof(Dispatch, name) == offsetof(cl_icd_dispatch, name));
#define FURROW_CALL(name)                                                                   \
  FURROW_GAP(name)                                                                          \
  static_assert(                                                                            \
      std::is_same_v<decltype(as_passed(Dispatch().name)), decltype(as_passed(own.name))>); \
  static constexpr char name##_line[] = #name "\n";                                         \
  own.name = logged<&cl_icd_dispatch::name, name##_line>;
  EACH_SLOT;  // one of those two for each line of opencl.api

  if (std::getenv("LAYER_DROPS_CALLBACKS") != nullptr)
    own.clSetEventCallback = [](cl_event, cl_int, auto, void*) { return CL_SUCCESS; };
  if (std::getenv("LAYER_CANNOT_PROFILE") != nullptr) {
    own.clCreateCommandQueue = [](cl_context context, cl_device_id device, cl_ulong flags,
                                  cl_int* error) -> cl_command_queue {
      if ((flags & CL_QUEUE_PROFILING_ENABLE) != 0) return nullptr;
      return next.clCreateCommandQueue(context, device, flags, error);
    };
  }
  if (std::getenv("LAYER_MAKES_QUEUES") != nullptr) {
    own.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char*) {
      return reinterpret_cast<void*>(
          +[](cl_context context, cl_device_id device, const cl_ulong* list, cl_int* error) {
            return next.clCreateCommandQueueWithProperties(context, device, list, error);
          });
    };
  }
  // PoCL has none. This one changes nothing.
  own.clSetCommandQueueProperty = [](cl_command_queue queue, cl_ulong, cl_bool, cl_ulong* old) {
    return next.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof *old, old, nullptr);
  };
  if (std::getenv("LAYER_PLATFORM") != nullptr) own.clGetPlatformInfo = get_platform_info;
  *count = sizeof own / sizeof(void*);
  *table = &own;
  return CL_SUCCESS;
}
