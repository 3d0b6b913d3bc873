#include "inprocess/sources/openmp/callback.h"

#include "common/discovery/module.h"

namespace furrow::openmp {
namespace {

constinit AddressRange runtime;
constinit IdCounter ids_issued{0};

bool is_task(Construct construct) {
  return construct == Construct::kImplicitTask || construct == Construct::kTask;
}

[[gnu::noinline]] void count(Notice notice) { Callback::recorder().count(notice); }
[[gnu::noinline]] void end_slowly() { Callback::recorder().end(); }
[[gnu::noinline]] void end_slowly_at(Ticks time) { Callback::recorder().end_at(time); }

}  // namespace

void Callback::set_runtime(const void* address_inside) {
  if (runtime.end != 0) return;
  // Where the runtime is part of the program, its addresses cannot be told apart. libgomp's
  // wrappers are in this library, and give no address that is not the program's.
  const Module module = module_at(address_inside);
  if (!module.is_program() && !module.contains(&runtime)) runtime = module.extent();
}

[[gnu::noinline]] ThreadState* Callback::attach_thread() {
  return recorder().source_state<ThreadState>();
}

[[gnu::noinline]] void Callback::begin_slowly(Operation operation, const void* site,
                                              const recorder::Args& args) {
  recorder().begin(operation, recorder::Subject::site(site), args);
}

[[gnu::noinline]] void Callback::mark_slowly(Operation operation, const void* site,
                                             const recorder::Args& args) {
  recorder().mark(operation, recorder::Subject::site(site), args);
}

[[gnu::noinline]] void Callback::end_wait_for_mutex(Mutex mutex) {
  mutex == Mutex::kTaken ? close(Construct::kMutexWait) : close_at(Construct::kMutexWait, 0);
}

bool Callback::is_runtimes_own(const void* return_address) const {
  return state_ != nullptr && state_->depth == 0 && runtime.contains(return_address) &&
         thread_id() != process_id();
}

const void* Callback::site(const void* return_address) const {
  if (return_address != nullptr && !runtime.contains(return_address)) {
    return return_address;
  }
  return state_ == nullptr || state_->depth == 0 ? nullptr : state_->frames[state_->depth - 1].site;
}

uint64_t Callback::new_id() {
  return state_->ids.next([]() -> IdCounter& { return ids_issued; });
}

bool Callback::push(const Frame& frame) {
  if (state_ == nullptr || state_->depth == state_->frames.size()) [[unlikely]] {
    if (state_ != nullptr) ++state_->excess_depth;
    count(state_ == nullptr ? Notice::kNoRing : Notice::kTooDeep);
    return false;
  }
  const bool is_in_hidden = state_->depth != 0 && state_->frames[state_->depth - 1].is_hidden;
  const bool is_hidden = frame.is_hidden || (is_in_hidden && frame.construct != Construct::kTask);
  // Not as a whole, or the wide loads would wait for the caller's narrow stores.
  Frame& top = state_->frames[state_->depth++];
  top.construct = frame.construct;
  top.site = frame.site;
  top.id = frame.id;
  top.team = frame.team;
  top.resumes = frame.resumes;
  top.is_hidden = is_hidden;
  return !is_hidden;
}

Frame* Callback::find(Construct construct) {
  if (state_ == nullptr || state_->excess_depth != 0) return nullptr;
  for (uint32_t depth = state_->depth; depth > 0; --depth) {
    Frame& frame = state_->frames[depth - 1];
    if (frame.construct == construct) return &frame;
    if (is_task(frame.construct)) break;
  }
  return nullptr;
}

// Returns how many ranges are to be ended.
uint32_t Callback::pop(Construct construct) {
  const Frame* frame = find(construct);
  if (frame == nullptr) {
    if (state_ != nullptr && state_->excess_depth != 0) --state_->excess_depth;
    return 0;
  }
  uint32_t ends = 0;
  while (state_->frames.data() + state_->depth != frame)
    ends += state_->frames[--state_->depth].is_hidden ? 0U : 1U;
  return ends;
}

void Callback::close(Construct construct) {
  for (uint32_t ends = pop(construct); ends > 0; --ends) {
    if (!quick_end()) end_slowly();
  }
}

void Callback::close_at(Construct construct, Ticks time) {
  for (uint32_t ends = pop(construct); ends > 0; --ends) {
    if (!quick_end_at(time)) end_slowly_at(time);
  }
}

}  // namespace furrow::openmp
