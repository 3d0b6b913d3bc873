#include "inprocess/sources/amd/correlation.h"

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/allocation.h"
#include "inprocess/support/mutex.h"

namespace furrow::amd {

struct RefCount {
  std::atomic<uint32_t> count{1};
};

namespace {

constinit ForkSafeMutex ref_counts_mutex;
constinit Pool<RefCount> ref_counts;

RefCount* new_ref_count() {
  const std::lock_guard lock(ref_counts_mutex);
  return ref_counts.make([] { return RefCount(); });
}

}  // namespace

// It is chosen once, or an id could be issued twice.
IdCounter& correlation_counter() {
  static constinit IdCounter own{0};
  static constinit std::atomic<IdCounter*> chosen{nullptr};
  if (IdCounter* none = nullptr; chosen == nullptr) {
    find_recorder();
    chosen.compare_exchange_strong(none,
                                   recorder() != nullptr ? &recorder()->correlations() : &own);
  }
  return *chosen;
}

uint64_t CorrelationRef::acquire() {
  if (correlation != 0) return correlation;
  const bool is_counted = consumer::wants_retirements();
  CurrentCall& call = current_call;
  if (call.innermost == nullptr) {
    *this = {new_correlation_id(), 0, is_counted ? new_ref_count() : nullptr};
  } else {
    if (is_counted && call.refs == nullptr) call.refs = new_ref_count();  // the call's own
    if (call.refs != nullptr) ++call.refs->count;
    *this = {call.correlation, call.stream, call.refs};
  }
  return correlation;
}

void CorrelationRef::release() const {
  if (refs == nullptr || --refs->count != 0) return;
  {
    const std::lock_guard lock(ref_counts_mutex);
    ref_counts.give_back(refs);
  }
  consumer::retire(correlation);
}

}  // namespace furrow::amd
