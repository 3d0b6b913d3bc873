#include <sched.h>

#include <algorithm>
#include <array>

#include "common/model/openmp.h"
#include "inprocess/sources/libgomp/thread.h"
#include "inprocess/sources/libgomp/tool.h"

namespace furrow::libgomp {
namespace {

constexpr int kInformationGiven = 2;

template <typename Value>
void give(Value* answer, std::type_identity_t<Value> value) {
  if (answer != nullptr) *answer = value;
}

// `otherwise` for a thread that has made no OpenMP call, or a libgomp that lacks the function.
template <typename... Args>
int ask(Pointer<int(Args...)> Runtime::* query, int otherwise, Args... args) {
  const Runtime* runtime = this_thread->runtime;
  return runtime != nullptr && runtime->*query != nullptr ? (runtime->*query)(args...) : otherwise;
}

// A worker between regions cannot tell whether its last one still exists.
Task* current_task() {
  return this_thread->is_between_regions && this_thread->task == &this_thread->outermost
             ? nullptr
             : this_thread->task;
}

int enumerate_states(int current, int* next, const char** next_name) {
  struct State {
    int number;
    char name[48];
  };
#define FURROW_GOMP_STATE(name) \
  State { ompt_state_##name, "ompt_state_" #name }
  static constexpr std::array kStates = {FURROW_GOMP_STATE(undefined),
                                         FURROW_GOMP_STATE(work_serial),
                                         FURROW_GOMP_STATE(work_parallel),
                                         FURROW_GOMP_STATE(wait_barrier_implicit_parallel),
                                         FURROW_GOMP_STATE(wait_barrier_implicit_workshare),
                                         FURROW_GOMP_STATE(wait_barrier_implementation),
                                         FURROW_GOMP_STATE(wait_taskwait),
                                         FURROW_GOMP_STATE(wait_taskgroup),
                                         FURROW_GOMP_STATE(wait_lock),
                                         FURROW_GOMP_STATE(wait_critical),
                                         FURROW_GOMP_STATE(wait_atomic),
                                         FURROW_GOMP_STATE(wait_ordered)};
#undef FURROW_GOMP_STATE
  const auto* state = std::ranges::find(kStates, current, &State::number);
  if (kStates.end() - state < 2) return 0;
  give(next, state[1].number);
  give(next_name, state[1].name);
  return 1;
}

int enumerate_mutex_impls(int /*current*/, int* /*next*/, const char** /*next_name*/) { return 0; }

ompt_data_t* get_thread_data() { return this_thread->is_announced ? &this_thread->data : nullptr; }

int get_state(ompt_wait_id_t* wait_id) {
  const Thread& thread = *this_thread;
  give(wait_id, thread.wait_id);
  if (thread.wait != ompt_state_undefined || thread.task == nullptr) return thread.wait;
  return thread.task->region != nullptr ? ompt_state_work_parallel : ompt_state_work_serial;
}

int get_parallel_info(int ancestor, ompt_data_t** region, int* team_size) {
  const Task* task = current_task();
  for (; ancestor > 0 && task != nullptr && task->region != nullptr; --ancestor)
    task = task->region->parent;
  if (ancestor != 0 || task == nullptr || task->region == nullptr) return 0;
  give(region, task->region_data());
  give(team_size, static_cast<int>(task->team_size));
  return kInformationGiven;
}

int get_task_info(int ancestor, int* flags, ompt_data_t** data, ompt_frame_t** frame,
                  ompt_data_t** region, int* thread_num) {
  Task* task = current_task();
  for (; ancestor > 0 && task != nullptr; --ancestor)
    task = task->outer != nullptr || task->region == nullptr ? task->outer : task->region->parent;
  if (ancestor != 0 || task == nullptr) return 0;
  give(flags, task->flags);
  give(data, &task->data);
  give(frame, &no_frame);
  give(region, task->region_data());
  give(thread_num, static_cast<int>(task->thread_num));
  return kInformationGiven;
}

int get_task_memory(void** /*address*/, size_t* /*bytes*/, int /*block*/) { return 0; }
int get_target_info(uint64_t* /*device*/, ompt_id_t* /*target*/, ompt_id_t* /*op*/) { return 0; }

int get_num_places() { return ask(&Runtime::omp_get_num_places, 0); }
int get_place_num() { return ask(&Runtime::omp_get_place_num, -1); }
int get_num_devices() { return ask(&Runtime::omp_get_num_devices, 0); }
int get_num_procs() { return ask(&Runtime::omp_get_num_procs, 0); }
int get_proc_id() { return sched_getcpu(); }

int get_place_proc_ids(int place, int capacity, int* ids) {
  const int count = ask(&Runtime::omp_get_place_num_procs, 0, place);
  if (count > 0 && count <= capacity) this_thread->runtime->omp_get_place_proc_ids(place, ids);
  return count;
}

int get_partition_place_nums(int capacity, int* places) {
  const int count = ask(&Runtime::omp_get_partition_num_places, 0);
  if (count > 0 && count <= capacity) this_thread->runtime->omp_get_partition_place_nums(places);
  return count;
}

uint64_t get_unique_id() {
  static constinit std::atomic<uint64_t> last{0};
  return ++last;
}

}  // namespace

ompt_interface_fn_t inquiry_function(std::string_view name) {
#define FURROW_GOMP_ANSWER(function) \
  if (name == "ompt_" #function)     \
    return reinterpret_cast<ompt_interface_fn_t>(ompt_##function##_t{function});
  FURROW_OMPT_INQUIRIES(FURROW_GOMP_ANSWER)
#undef FURROW_GOMP_ANSWER
  return nullptr;
}

}  // namespace furrow::libgomp
