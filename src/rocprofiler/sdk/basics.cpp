// Version, time, thread id and the words for each status.

#include <rocprofiler-sdk/rocprofiler.h>

#include "rocprofiler/kinds/enum_names.h"
#include "rocprofiler/sdk/thread.h"

namespace furrow::sdk {
namespace {

constexpr auto kStatusNames = names_before<ROCPROFILER_STATUS_LAST>();

const char* describe(rocprofiler_status_t status) {
#define FURROW_ERROR(name, text) \
  case ROCPROFILER_STATUS_ERROR_##name: return text;
  switch (status) {
    case ROCPROFILER_STATUS_SUCCESS: return "Success";
    case ROCPROFILER_STATUS_ERROR:
      return "The call failed";
      FURROW_ERROR(CONTEXT_NOT_FOUND, "There is no such context, or it is not active")
      FURROW_ERROR(BUFFER_NOT_FOUND, "There is no such buffer")
      FURROW_ERROR(KIND_NOT_FOUND, "There is no such kind")
      FURROW_ERROR(OPERATION_NOT_FOUND, "The kind has no such operation")
      FURROW_ERROR(THREAD_NOT_FOUND, "There is no such callback thread")
      FURROW_ERROR(AGENT_NOT_FOUND, "There is no such agent")
      FURROW_ERROR(COUNTER_NOT_FOUND, "There is no such hardware counter")
      FURROW_ERROR(CONTEXT_ERROR, "The context could not be made")
      FURROW_ERROR(CONTEXT_INVALID, "The context's services do not go together")
      FURROW_ERROR(CONTEXT_NOT_STARTED, "The context has not been started")
      FURROW_ERROR(CONTEXT_CONFLICT, "Another context has a service that only one can have")
      FURROW_ERROR(CONTEXT_ID_NOT_ZERO, "The handle for a new context must be set to 0 first")
      FURROW_ERROR(BUFFER_BUSY, "The buffer's callback is running, or this thread would run it")
      FURROW_ERROR(SERVICE_ALREADY_CONFIGURED, "That has been configured already")
      FURROW_ERROR(CONFIGURATION_LOCKED, "That can be done only while tools are being started")
      FURROW_ERROR(NOT_IMPLEMENTED, "That is not implemented")
      FURROW_ERROR(INCOMPATIBLE_ABI, "The tool was built for another version of that structure")
      FURROW_ERROR(INVALID_ARGUMENT, "An argument is null or out of range")
      FURROW_ERROR(METRIC_NOT_VALID_FOR_AGENT, "The agent does not have that metric")
      FURROW_ERROR(FINALIZED, "The tools have been finalised")
      FURROW_ERROR(HSA_NOT_LOADED, "That needs the HSA runtime, which has not started")
      FURROW_ERROR(DIM_NOT_FOUND, "The counter has no such dimension")
      FURROW_ERROR(PROFILE_COUNTER_NOT_FOUND, "The agent lacks one of the profile's counters")
      FURROW_ERROR(AST_GENERATION_FAILED, "A derived counter's expression could not be parsed")
      FURROW_ERROR(AST_NOT_FOUND, "A derived counter has no expression")
      FURROW_ERROR(AQL_NO_EVENT_COORD, "A counter could not be located in the hardware")
      FURROW_ERROR(INCOMPATIBLE_KERNEL, "The amdgpu driver is too old for that")
      FURROW_ERROR(OUT_OF_RESOURCES, "There is not enough memory, room or threads")
      FURROW_ERROR(PROFILE_NOT_FOUND, "There is no such counter profile")
      FURROW_ERROR(AGENT_DISPATCH_CONFLICT, "A context counts by device or by dispatch, not both")
      FURROW_ERROR(SAMPLE_RATE_EXCEEDED, "The previous sample has not finished")
      FURROW_ERROR(NO_PROFILE_QUEUE, "The agent has no queue for profiling")
      FURROW_ERROR(NO_HARDWARE_COUNTERS, "The profile has no hardware counter in it")
      FURROW_ERROR(AGENT_MISMATCH, "The profile was made for another agent")
      FURROW_ERROR(NOT_AVAILABLE, "No agent here offers that service")
      FURROW_ERROR(EXCEEDS_HW_LIMIT, "The hardware cannot collect that much at once")
      FURROW_ERROR(AGENT_ARCH_NOT_SUPPORTED, "No counters are known for the agent's architecture")
      FURROW_ERROR(PERMISSION_DENIED, "That needs the capability CAP_PERFMON")
    case ROCPROFILER_STATUS_INTERNAL_NO_AGENT_CONTEXT: return "No context counts by device";
    case ROCPROFILER_STATUS_LAST: break;
  }
#undef FURROW_ERROR
  return nullptr;
}

}  // namespace
}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_get_version(uint32_t* major, uint32_t* minor, uint32_t* patch) {
  if (major != nullptr) *major = ROCPROFILER_VERSION_MAJOR;
  if (minor != nullptr) *minor = ROCPROFILER_VERSION_MINOR;
  if (patch != nullptr) *patch = ROCPROFILER_VERSION_PATCH;
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_get_timestamp(rocprofiler_timestamp_t* ts) {
  if (ts == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *ts = Thread::current().clock.now();
  return ROCPROFILER_STATUS_SUCCESS;
}

rocprofiler_status_t rocprofiler_get_thread_id(rocprofiler_thread_id_t* tid) {
  if (tid == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  *tid = Thread::current().id;
  return ROCPROFILER_STATUS_SUCCESS;
}

const char* rocprofiler_get_status_name(rocprofiler_status_t status) {
  return number_of(status) < kStatusNames.size() ? kStatusNames[status] : nullptr;
}

const char* rocprofiler_get_status_string(rocprofiler_status_t status) {
  return number_of(status) < kStatusNames.size() ? describe(status) : nullptr;
}
