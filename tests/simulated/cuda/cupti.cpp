// Stands for libcupti, by the rules that its headers state. Each thread has its own buffers.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <list>
#include <mutex>

#include "machine.h"

namespace {

using simulated::has_quirk;
using simulated::now_ns;
using simulated::Work;

struct Buffer {
  const void* thread = nullptr;  // null once it is full
  uint8_t* start = nullptr;
  size_t bytes = 0;
  size_t used = 0;
  uint64_t finished_ns = 0;
};

struct State {
  const pid_t pid = getpid();
  const uint64_t clock_offset = now_ns(CLOCK_REALTIME) - now_ns();

  std::atomic<CUpti_CallbackFunc> subscriber{};
  std::array<std::bitset<2048>, CUPTI_CB_DOMAIN_SIZE> callbacks{};

  std::mutex mutex;
  std::bitset<CUPTI_ACTIVITY_KIND_COUNT> kinds;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::list<Buffer> buffers;
  uint64_t work_seen = 0;
  std::atomic<size_t> dropped{};
};

State& state = *new State;

// Gives the record as its own type.
template <typename Use>
auto visit(uint8_t* record, Use use) {
  switch (reinterpret_cast<CUpti_Activity*>(record)->kind) {
    case CUPTI_ACTIVITY_KIND_MEMCPY: return use(*reinterpret_cast<CUpti_ActivityMemcpy6*>(record));
    case CUPTI_ACTIVITY_KIND_MEMSET: return use(*reinterpret_cast<CUpti_ActivityMemset4*>(record));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return use(*reinterpret_cast<CUpti_ActivityMemcpyPtoP4*>(record));
    case CUPTI_ACTIVITY_KIND_DEVICE: return use(*reinterpret_cast<CUpti_ActivityDevice6*>(record));
    default: return use(*reinterpret_cast<CUpti_ActivityKernel11*>(record));
  }
}

size_t size_of(uint8_t* record) {
  return visit(record, [](const auto& typed) { return sizeof typed; });
}

void hide_the_future(const Buffer& buffer) {
  const uint64_t now = now_ns() + state.clock_offset;
  for (size_t at = 0; at < buffer.used; at += size_of(buffer.start + at)) {
    visit(buffer.start + at, [now](auto& record) {
      if constexpr (requires { record.end; }) {
        if (record.start > now) record.start = 0;
        if (record.end > now) record.end = 0;
      }
    });
  }
}

template <typename Predicate>
void deliver_if(Predicate is_due) {
  std::list<Buffer> due;
  {
    const std::lock_guard lock(state.mutex);
    for (auto next = state.buffers.begin(); next != state.buffers.end();) {
      if (const auto buffer = next++; is_due(*buffer)) due.splice(due.end(), state.buffers, buffer);
    }
  }
  if (has_quirk("slow_delivery") && !due.empty()) usleep(500'000);
  for (const Buffer& buffer : due) {
    if (buffer.finished_ns > now_ns()) hide_the_future(buffer);
    state.complete(nullptr, 0, buffer.start, buffer.bytes, buffer.used);
  }
}

template <typename Record>
void append(const Record& record, uint64_t finished_ns) {
  const void* thread = &simulated::this_thread();
  std::unique_lock lock(state.mutex);
  if (!state.kinds[record.kind]) return;
  auto buffer = std::ranges::find(state.buffers, thread, &Buffer::thread);
  const bool is_full =
      buffer != state.buffers.end() && buffer->used + sizeof record > buffer->bytes;
  if (is_full) buffer->thread = nullptr;
  if (is_full || buffer == state.buffers.end()) {
    buffer = state.buffers.insert(state.buffers.end(), {thread});
    size_t most_records = 0;
    state.request(&buffer->start, &buffer->bytes, &most_records);
  }
  std::memcpy(buffer->start + buffer->used, &record, sizeof record);
  buffer->used += sizeof record;
  buffer->finished_ns = std::max(buffer->finished_ns, finished_ns);
  lock.unlock();
  if (!is_full) return;
  deliver_if(
      [](const Buffer& each) { return each.thread == nullptr && each.finished_ns <= now_ns(); });
}

template <typename Record>
Record record_of(const Work& work, bool has_times) {
  Record record{};
  record.kind = work.kind;
  record.start = has_times ? work.start_ns + state.clock_offset : 0;
  record.end = has_times ? work.end_ns + state.clock_offset : 0;
  record.deviceId = work.device;
  record.contextId = 1;
  record.streamId = work.stream;
  record.correlationId = has_quirk("no_ids") ? 0 : work.correlation;
  if constexpr (requires { record.bytes; }) record.bytes = work.bytes;
  if constexpr (requires { record.copyKind; })
    record.copyKind = static_cast<uint8_t>(work.direction);
  return record;
}

void announce(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details) {
  const CUpti_CallbackFunc subscriber = state.subscriber;
  if (subscriber == nullptr || !state.callbacks[domain][id]) return;
  simulated::this_thread().is_in_callback = true;
  subscriber(nullptr, domain, id, details);
  simulated::this_thread().is_in_callback = false;
}

void see(const Work& work) {
  const uint64_t number = ++std::atomic_ref(state.work_seen);
  if (has_quirk("drops") && number % 10 == 0) return void(++state.dropped);
  if (has_quirk("fails") && number == 10) {
    CUpti_StateData failure{};
    failure.notification = {CUPTI_ERROR_HARDWARE, "the GPU fell off the bus"};
    announce(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &failure);
  }
  const bool has_times = !has_quirk("no_times") || number % 10 != 0;
  if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    append(record_of<CUpti_ActivityMemcpy6>(work, has_times), work.end_ns);
  } else if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    append(record_of<CUpti_ActivityMemset4>(work, has_times), work.end_ns);
  } else if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    auto copy = record_of<CUpti_ActivityMemcpyPtoP4>(work, has_times);
    copy.srcDeviceId = work.source_device;
    copy.dstDeviceId = work.destination_device;
    append(copy, work.end_ns);
  } else {
    auto kernel = record_of<CUpti_ActivityKernel11>(work, has_times);
    kernel.name = work.name;
    kernel.gridId = static_cast<int64_t>(number);
    kernel.gridX = static_cast<int32_t>(work.grid.x);
    kernel.gridY = static_cast<int32_t>(work.grid.y);
    kernel.gridZ = static_cast<int32_t>(work.grid.z);
    kernel.blockX = static_cast<int32_t>(work.block.x);
    kernel.blockY = static_cast<int32_t>(work.block.y);
    kernel.blockZ = static_cast<int32_t>(work.block.z);
    kernel.dynamicSharedMemory = static_cast<int32_t>(work.bytes);
    append(kernel, work.end_ns);
  }
}

constexpr simulated::Tool kTool = {announce, see};

}  // namespace

CUptiResult cuptiGetVersion(uint32_t* version) {
  *version =
      static_cast<uint32_t>(simulated::setting("SIMULATED_CUPTI_VERSION", CUPTI_API_VERSION));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char** text) {
  *text = result == CUPTI_ERROR_INVALID_DEVICE ? "CUPTI_ERROR_INVALID_DEVICE" : nullptr;
  return *text != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiGetTimestamp(uint64_t* time) {
  *time = now_ns() + state.clock_offset;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext /*context*/, uint32_t* id) {
  *id = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, uint8_t /*per_thread*/,
                               uint32_t* id) {
  *id = simulated::id_of(stream);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char** name) {
  *name = nullptr;
#define NAME_IT(api, function)                                                            \
  if (domain == CUPTI_CB_DOMAIN_##api##_API && id == CUPTI_##api##_TRACE_CBID_##function) \
    *name = #function;
  SIMULATED_FUNCTIONS(NAME_IT)
  return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* /*data*/) {
  if (has_quirk("taken") || state.subscriber != nullptr)
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&state);
  state.callbacks = {};
  state.subscriber = callback;
  simulated::tool = &kTool;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  state.subscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain domain) {
  enable != 0 ? state.callbacks[domain].set() : state.callbacks[domain].reset();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  state.callbacks[domain][id] = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  simulated::tool = &kTool;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (has_quirk("unknown_gpu")) return CUPTI_ERROR_INVALID_DEVICE;
  state.kinds[kind] = true;
  if (kind != CUPTI_ACTIVITY_KIND_DEVICE) return CUPTI_SUCCESS;
  CUpti_ActivityDevice6 device{};
  device.kind = kind;
  device.name = "Simulated GPU";
  device.isCudaVisible = 1;
  append(device, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  const std::lock_guard lock(state.mutex);
  state.kinds[kind] = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  while (getpid() != state.pid || has_quirk("hangs")) pause();
  const bool is_forced = (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0;
  deliver_if([=](const Buffer& buffer) { return is_forced || buffer.finished_ns <= now_ns(); });
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t used, CUpti_Activity** record) {
  auto* last = reinterpret_cast<uint8_t*>(*record);
  uint8_t* next = last == nullptr ? buffer : last + size_of(last);
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  *dropped = state.dropped.exchange(0);
  return CUPTI_SUCCESS;
}
