#include "sdk/current_call.h"

#include <mutex>

#include "sdk/event.h"
#include "sdk/fork_safe_mutex.h"

namespace furrow::sdk {

struct Holders {
  std::atomic<uint32_t> count{0};
  Holders* next_spare = nullptr;
};

namespace {

constinit ForkSafeMutex spare_holders_mutex;
constinit Holders* spare_holders = nullptr;

Holders* one_holder() {
  const std::lock_guard lock(spare_holders_mutex);
  Holders* holders = spare_holders != nullptr ? spare_holders : new Holders;
  spare_holders = holders->next_spare;
  holders->count = 1;
  return holders;
}

}  // namespace

HeldId HeldId::take(Thread& thread) {
  const bool is_counted = retirement_route.shape() != Route::Shape::kNobody;
  Thread::Call& call = thread.call;
  if (call.innermost == nullptr)
    return {thread.new_correlation_id(), 0, is_counted ? one_holder() : nullptr};
  if (is_counted) {
    if (call.holders == nullptr) call.holders = one_holder();  // the call itself
    ++call.holders->count;
  }
  return {call.correlation, call.stream, call.holders};
}

void HeldId::release(Thread& thread) const {
  if (holders == nullptr || --holders->count != 0) return;
  {
    const std::lock_guard lock(spare_holders_mutex);
    holders->next_spare = std::exchange(spare_holders, holders);
  }
  const Thread::Visit visit(thread);
  Event::retire(thread, correlation, {});
}

}  // namespace furrow::sdk
