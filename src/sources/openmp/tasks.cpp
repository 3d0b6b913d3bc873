// Explicit tasks and their dependences. Each stretch for which a task runs on a thread is a range.
#include <span>

#include "sources/openmp/callback.h"
#include "sources/openmp/subscriptions.h"

namespace furrow::openmp {
namespace {

using ompt::Data;

// A task's one word must hold both its id and where it was created, so sites get short numbers.
constexpr int kSiteBits = 14;
constexpr uint64_t kSiteMask = (1 << kSiteBits) - 1;
constinit std::array<std::atomic<const void*>, 1 << kSiteBits> task_sites{};

// 0, which stands for no site, if the table has no room near this one's place.
uint64_t number_site(const void* site) {
  constexpr uint64_t kTries = 64;
  const uint64_t place = (reinterpret_cast<uintptr_t>(site) * 0x9e3779b97f4a7c15) >> 40;
  for (uint64_t at = place; site != nullptr && at < place + kTries; ++at) {
    const uint64_t number = at & kSiteMask;
    if (number == 0) continue;
    const void* held = task_sites[number].load(std::memory_order_relaxed);
    if (held == nullptr && task_sites[number].compare_exchange_strong(held, site)) return number;
    if (held == site) return number;
  }
  return 0;
}

uint64_t id_of(const Data* task) { return task == nullptr ? 0 : task->value >> kSiteBits; }

const void* site_of(const Data* task) {
  if (task == nullptr) return nullptr;
  return task_sites[task->value & kSiteMask].load(std::memory_order_relaxed);
}

void on_task_create(Data* /*parent*/, const void* /*frame*/, Data* task, int flags,
                    int /*has_dependences*/, const void* return_address) {
  Callback callback;
  const void* site = callback.site(return_address);
  task->value = callback ? callback.new_id() << kSiteBits | number_site(site) : 0;
  if ((flags & ompt::kTaskTaskwait) != 0) {
    // Not a task, but OMPT's way to report a `taskwait` with dependences.
    static constexpr Operation kWait = Variants("sync_region_wait")[ompt::kSyncTaskwait];
    callback.open(kWait, {Construct::kDependenceWait, site});
  } else {
    callback.mark(operation("task_create"), site, {id_of(task), static_cast<uint32_t>(flags)});
  }
}

void on_task_schedule(Data* prior, int status, Data* next) {
  Callback callback;
  if (status == ompt::kStatusTaskwaitComplete) {
    callback.close(Construct::kDependenceWait);
    // libomp keeps this word in the thread, and checks that it is empty before the next use.
    if (prior != nullptr) prior->value = 0;
    return;
  }
  if (status == ompt::kStatusEarlyFulfill || status == ompt::kStatusLateFulfill) {
    callback.mark(operation("task_schedule"), site_of(prior), {id_of(prior)});
    return;
  }

  const Frame* running = callback.find(Construct::kTask);
  const bool prior_is_running = running != nullptr && running->id == id_of(prior);
  if (status != ompt::kStatusSwitch && status != ompt::kStatusYield) {
    // A task that was cancelled before it began ends too.
    if (prior_is_running || (callback && callback.state().excess_depth != 0)) {
      callback.close(Construct::kTask);
    }
  } else if (prior_is_running && running->resumes == next) {
    callback.close(Construct::kTask);  // an untied task steps aside
  } else if (id_of(next) != 0) {
    callback.open(operation("task"), {Construct::kTask, site_of(next), id_of(next), nullptr, prior},
                  {id_of(next)});
  }
}

void on_dependences(Data* task, const ompt::Dependence* dependences, int count) {
  static constexpr Variants kDepend("dependences");
  Callback callback;
  for (const ompt::Dependence& dependence : std::span(dependences, static_cast<size_t>(count))) {
    callback.mark(kDepend[dependence.type], site_of(task),
                  {id_of(task), dependence.variable.value});
  }
}

void on_task_dependence(Data* source, Data* sink) {
  Callback().mark(operation("task_dependence"), site_of(sink), {id_of(source), id_of(sink)});
}

}  // namespace

void subscribe_to_tasks(const Subscriber& subscribe) {
  subscribe(ompt::kTaskCreate, on_task_create);
  subscribe(ompt::kTaskSchedule, on_task_schedule);
  subscribe(ompt::kDependences, on_dependences);
  subscribe(ompt::kTaskDependence, on_task_dependence);
}

}  // namespace furrow::openmp
