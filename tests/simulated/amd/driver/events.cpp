#include "events.h"

#include <hsakmt.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace bed {
namespace {

struct Waiter {
  std::condition_variable wake;
  bool woken = false;
};

// As in the kernel, an event wakes all who wait for it, or else is kept for the next to come.
struct Event {
  HsaEvent handle{};
  uint64_t mailbox = 0;
  bool in_use = false, raised = false;
  std::vector<Waiter*> waiters;
};

struct Events {
  std::mutex lock;
  std::array<Event, 4096> slots;  // the kernel's limit; id 0 is not used
};

Events& events = *new Events;  // never destroyed: queues run while the process exits

Event& event_of(const HsaEvent* handle) { return events.slots[handle->EventId]; }

}  // namespace

void raise_event(uint32_t id) {
  if (id >= events.slots.size()) return;
  const std::lock_guard hold(events.lock);
  Event& event = events.slots[id];
  event.raised = event.waiters.empty();
  for (Waiter* waiter : event.waiters) {
    waiter->woken = true;
    waiter->wake.notify_one();
  }
}

}  // namespace bed

using bed::events;

HSAKMT_STATUS hsaKmtCreateEvent(HsaEventDescriptor* wanted, bool manual_reset, bool raised,
                                HsaEvent** handle) {
  if (manual_reset) return HSAKMT_STATUS_NOT_SUPPORTED;
  const std::lock_guard hold(events.lock);
  const auto event =
      std::ranges::find(events.slots.begin() + 1, events.slots.end(), false, &bed::Event::in_use);
  if (event == events.slots.end()) return HSAKMT_STATUS_NO_MEMORY;
  event->in_use = true;
  event->raised = raised;
  event->handle = {};
  event->handle.EventId = static_cast<uint32_t>(event - events.slots.begin());
  event->handle.EventData.EventType = wanted->EventType;
  event->handle.EventData.HWData2 = reinterpret_cast<uint64_t>(&event->mailbox);
  *handle = &event->handle;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtSetEvent(HsaEvent* handle) {
  if (!handle) return HSAKMT_STATUS_INVALID_HANDLE;
  bed::raise_event(handle->EventId);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtDestroyEvent(HsaEvent* handle) {
  if (!handle) return HSAKMT_STATUS_INVALID_HANDLE;
  bed::raise_event(handle->EventId);
  const std::lock_guard hold(events.lock);
  bed::event_of(handle).in_use = false;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtWaitOnMultipleEvents(HsaEvent* list[], HSAuint32 count, bool for_all,
                                         HSAuint32 milliseconds) {
  if (for_all) return HSAKMT_STATUS_NOT_SUPPORTED;
  const std::span handles(list, count);
  if (std::ranges::count(handles, nullptr) > 0) return HSAKMT_STATUS_INVALID_HANDLE;

  std::unique_lock hold(events.lock);
  bed::Waiter waiter;
  for (const HsaEvent* handle : handles) {
    bed::Event& event = bed::event_of(handle);
    waiter.woken |= std::exchange(event.raised, false);
    event.waiters.push_back(&waiter);
  }
  waiter.wake.wait_for(hold, std::chrono::milliseconds(milliseconds), [&] { return waiter.woken; });
  for (const HsaEvent* handle : handles) std::erase(bed::event_of(handle).waiters, &waiter);
  return waiter.woken ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_WAIT_TIMEOUT;
}

HSAKMT_STATUS hsaKmtWaitOnEvent(HsaEvent* handle, HSAuint32 milliseconds) {
  return hsaKmtWaitOnMultipleEvents(&handle, 1, false, milliseconds);
}
