// Explicit tasks and their dependences. Each stretch for which a task runs on a thread is a range.
#include <span>

#include "inprocess/sources/openmp/callback.h"
#include "inprocess/sources/openmp/tool.h"
#include "inprocess/support/hash.h"

namespace furrow::openmp {
namespace {

// A task's one word must hold both its id and where it was created, so sites get short numbers.
constexpr int kSiteBits = 14;
constexpr uint64_t kSiteMask = (1 << kSiteBits) - 1;
FURROW_SPARSE constinit std::array<std::atomic<const void*>, 1 << kSiteBits> task_sites{};

// 0, which stands for no site, if the table has no room near this one's place.
uint64_t number_site(const void* site) {
  constexpr uint64_t kTries = 64;
  const uint64_t place = (reinterpret_cast<uintptr_t>(site) * kGoldenRatio) >> 40;
  for (uint64_t at = place; site != nullptr && at < place + kTries; ++at) {
    const uint64_t number = at & kSiteMask;
    if (number == 0) continue;
    const void* held = task_sites[number].load(std::memory_order_relaxed);
    if (held == nullptr && task_sites[number].compare_exchange_strong(held, site)) return number;
    if (held == site) return number;
  }
  return 0;
}

uint64_t id_of(const ompt_data_t* task) { return task == nullptr ? 0 : task->value >> kSiteBits; }

const void* site_of(const ompt_data_t* task) {
  if (task == nullptr) return nullptr;
  return task_sites[task->value & kSiteMask].load(std::memory_order_relaxed);
}

void on_task_create(ompt_data_t* /*parent*/, const void* /*frame*/, ompt_data_t* task, int flags,
                    int /*has_dependences*/, const void* return_address) {
  Callback callback;
  const void* site = callback.site(return_address);
  task->value = callback ? callback.new_id() << kSiteBits | number_site(site) : 0;
  if ((static_cast<unsigned>(flags) & ompt_task_taskwait) != 0) {
    // Not a task, but OMPT's way to report a `taskwait` with dependences.
    static constexpr Operation kWait = Variants("sync_region_wait")[ompt_sync_region_taskwait];
    callback.open(kWait, {Construct::kDependenceWait, site});
  } else {
    callback.mark(operation("task_create"), site, id_of(task), static_cast<uint32_t>(flags));
  }
}

void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
  Callback callback;
  if (status == ompt_taskwait_complete) {
    callback.close_abandoned_task();
    callback.close(Construct::kDependenceWait);
    // libomp keeps this word in the thread, and checks that it is empty before the next use.
    if (prior != nullptr) prior->value = 0;
    return;
  }
  if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill) {
    callback.mark(operation("task_schedule"), site_of(prior), id_of(prior));
    return;
  }

  const Frame* running = callback.find(Construct::kTask);
  const bool prior_is_running = running != nullptr && running->id == id_of(prior);
  if (status != ompt_task_switch && status != ompt_task_yield) {
    // A task that was cancelled before it began ends too.
    if (prior_is_running || (callback && callback.state().excess_depth != 0)) {
      callback.close(Construct::kTask);
    }
  } else if (prior_is_running && running->resumes == next) {
    callback.close(Construct::kTask);  // an untied task steps aside
  } else if (id_of(next) != 0) {
    if (running != nullptr && running->resumes == prior) callback.close_abandoned_task();
    callback.open(operation("task"), {Construct::kTask, site_of(next), id_of(next), nullptr, prior},
                  id_of(next));
  }
}

void on_dependences(ompt_data_t* task, const ompt_dependence_t* dependences, int count) {
  static constexpr Variants kDepend("dependences");
  Callback callback;
  for (const ompt_dependence_t& dependence : std::span(dependences, static_cast<size_t>(count))) {
    callback.mark(kDepend[dependence.dependence_type], site_of(task), id_of(task),
                  dependence.variable.value);
  }
}

void on_task_dependence(ompt_data_t* source, ompt_data_t* sink) {
  Callback().mark(operation("task_dependence"), site_of(sink), id_of(source), id_of(sink));
}

}  // namespace

void subscribe_to_tasks(const Subscriber& subscribe) {
  subscribe(ompt_callback_task_create, on_task_create);
  subscribe(ompt_callback_task_schedule, on_task_schedule);
  subscribe(ompt_callback_dependences, on_dependences);
  subscribe(ompt_callback_task_dependence, on_task_dependence);
}

}  // namespace furrow::openmp
