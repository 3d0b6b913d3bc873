// Parallel regions, and the worksharing and synchronisation inside them.
#include "inprocess/sources/openmp/callback.h"
#include "inprocess/sources/openmp/tool.h"

namespace furrow::openmp {
namespace {

Team* claim_team(ThreadState& state, const Frame& region) {
  for (size_t tries = 0; tries < state.teams.size(); ++tries) {
    Team& team = state.teams[state.next_team++ % state.teams.size()];
    if (team.id.load(std::memory_order_relaxed) != 0 &&
        team.ended.load(std::memory_order_relaxed) == 0) {
      continue;  // an enclosing region
    }
    team.id.store(region.id, std::memory_order_relaxed);
    team.ended.store(0, std::memory_order_release);
    team.site = region.site;
    team.is_hidden = region.is_hidden;
    return &team;
  }
  return nullptr;
}

// libomp tells a worker that its region is over only when it next has work for it. Taken at its
// word, that would count all serial time as waiting at a barrier.
void close_within_region(Callback& callback, Construct construct) {
  const Frame* task = callback.find(Construct::kImplicitTask);
  if (task != nullptr && task->team != nullptr) {
    const Ticks ended = task->team->ended.load(std::memory_order_acquire);
    if (task->team->id.load(std::memory_order_relaxed) != task->id) {
      callback.close_at(construct, 0);  // long over, and forgotten
      return;
    }
    if (ended != 0) {
      callback.close_at(construct, ended);
      return;
    }
  }
  callback.close(construct);
}

[[gnu::flatten]] void on_parallel_begin(ompt_data_t* /*task*/, const void* /*frame*/,
                                        ompt_data_t* region, unsigned requested, int /*flags*/,
                                        const void* return_address) {
  Callback callback;
  Frame frame{Construct::kParallel, callback.site(return_address)};
  if (callback) {
    frame.id = callback.new_id();
    // libomp keeps helpers for `target nowait` in a region that lasts until the program ends.
    frame.is_hidden = callback.is_runtimes_own(return_address);
    if (requested > 1) frame.team = claim_team(callback.state(), frame);
  }
  region->ptr = frame.team;
  callback.open(operation("parallel"), frame, frame.id, requested);
}

[[gnu::flatten]] void on_parallel_end(ompt_data_t* /*region*/, ompt_data_t* /*task*/, int /*flags*/,
                                      const void* /*address*/) {
  Callback callback;
  const Ticks now = Callback::now();
  if (const Frame* frame = callback.find(Construct::kParallel);
      frame != nullptr && frame->team != nullptr) {
    frame->team->ended.store(now, std::memory_order_release);
  }
  callback.close_at(Construct::kParallel, now);
}

[[gnu::flatten]] void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region,
                                       ompt_data_t* task, unsigned team_size, unsigned index,
                                       int flags) {
  Callback callback;
  // An initial task begins wherever the runtime happens to start and lasts as long as its thread.
  // As a range it would say nothing, and would cut across the program's own. Those of `teams` are
  // the exception.
  if ((static_cast<unsigned>(flags) & ompt_task_initial) != 0) {
    const bool is_in_league = (endpoint & ompt_scope_begin) != 0
                                  ? callback.find(Construct::kParallel) != nullptr ||
                                        (region != nullptr && region->ptr != nullptr)
                                  : callback.find(Construct::kImplicitTask) != nullptr;
    if (!is_in_league) return;
  }
  if ((endpoint & ompt_scope_begin) != 0) {
    Frame frame{Construct::kImplicitTask};
    if (const Frame* own = index == 0 ? callback.find(Construct::kParallel) : nullptr) {
      frame.site = own->site;
      frame.id = own->id;
    } else if (region != nullptr && region->ptr != nullptr) {
      frame.team = static_cast<Team*>(region->ptr);
      frame.site = frame.team->site;
      frame.is_hidden = frame.team->is_hidden;
      frame.id = frame.team->id.load(std::memory_order_relaxed);
    }
    if (task != nullptr) task->value = 0;
    callback.open(operation("implicit_task"), frame, frame.id, index, team_size);
  }
  if ((endpoint & ompt_scope_end) != 0) close_within_region(callback, Construct::kImplicitTask);
}

// No end is reported for a cancelled loop, nor for a `single` that GCC compiled. The next barrier
// or worksharing construct shows that it is over.
[[gnu::flatten]] void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint,
                              ompt_data_t* /*region*/, ompt_data_t* /*task*/, uint64_t count,
                              const void* return_address) {
  static constexpr Variants kWork("work");
  const bool can_nest = !is_workshare(kind);
  const Construct construct = can_nest ? Construct::kOtherWork : Construct::kWorkshare;
  Callback callback;
  if ((endpoint & ompt_scope_begin) != 0) {
    if (!can_nest) callback.close_if_innermost(Construct::kWorkshare);
    if (kind == ompt_work_taskloop && site_of_taskloop() != nullptr)
      return_address = site_of_taskloop();
    callback.open(kWork[kind], {construct, callback.site(return_address)}, count);
  }
  if ((endpoint & ompt_scope_end) != 0) callback.close(construct);
}

[[gnu::flatten]] void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                     ompt_data_t* /*region*/, ompt_data_t* /*task*/,
                                     const void* return_address) {
  static constexpr Variants kSync("sync_region");
  Callback callback;
  if ((endpoint & ompt_scope_begin) != 0) {
    if (is_barrier(kind)) {
      callback.close_if_innermost(Construct::kWorkshare);
    }
    callback.open(kSync[kind], {Construct::kSync, callback.site(return_address)});
  }
  if ((endpoint & ompt_scope_end) != 0) close_within_region(callback, Construct::kSync);
}

[[gnu::flatten]] void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                          ompt_data_t* /*region*/, ompt_data_t* /*task*/,
                                          const void* /*return_address*/) {
  static constexpr Variants kWait("sync_region_wait");
  Callback callback;
  if ((endpoint & ompt_scope_begin) != 0) {
    callback.open(kWait[kind], {Construct::kSyncWait, callback.site(nullptr)});
  }
  if ((endpoint & ompt_scope_end) == 0) return;
  callback.close_abandoned_task();
  close_within_region(callback, Construct::kSyncWait);
}

void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/, ompt_data_t* /*task*/,
               const void* return_address) {
  Callback().scope(endpoint, operation("masked"), Construct::kMasked, return_address);
}

void on_reduction(ompt_sync_region_t /*kind*/, ompt_scope_endpoint_t endpoint,
                  ompt_data_t* /*region*/, ompt_data_t* /*task*/, const void* return_address) {
  Callback().scope(endpoint, operation("reduction"), Construct::kReduction, return_address);
}

}  // namespace

void subscribe_to_regions(const Subscriber& subscribe) {
  subscribe(ompt_callback_parallel_begin, on_parallel_begin);
  subscribe(ompt_callback_parallel_end, on_parallel_end);
  subscribe(ompt_callback_implicit_task, on_implicit_task);
  subscribe(ompt_callback_work, on_work);
  subscribe(ompt_callback_sync_region, on_sync_region);
  subscribe(ompt_callback_sync_region_wait, on_sync_region_wait);
  subscribe(ompt_callback_masked, on_masked);
  subscribe(ompt_callback_reduction, on_reduction);
}

}  // namespace furrow::openmp
