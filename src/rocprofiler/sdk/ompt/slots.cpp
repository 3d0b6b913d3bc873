#include "rocprofiler/sdk/ompt/slots.h"

#include <algorithm>
#include <deque>

#include "inprocess/support/mutex.h"

namespace furrow::sdk::ompt {
namespace {

// Tasks are often made on one thread and finished on another, so rows go round by the batch.
constexpr size_t kBatchRows = 64;
constexpr size_t kQuarantinedRows = 8192;

constinit ForkSafeMutex pool_mutex;
constinit std::deque<ompt_data_t*>* spent_rows = nullptr;  // oldest first

// The word before a row says whether it is in use.
std::atomic_ref<uint64_t> use_of(ompt_data_t* row) { return std::atomic_ref(row[-1].value); }

ompt_data_t* row_behind(const ompt_data_t* word) {
  return word != nullptr ? static_cast<ompt_data_t*>(__atomic_load_n(&word->ptr, __ATOMIC_ACQUIRE))
                         : nullptr;
}

void refill(std::vector<ompt_data_t*>& fresh) {
  {
    const std::lock_guard lock(pool_mutex);
    while (spent_rows != nullptr && spent_rows->size() > kQuarantinedRows &&
           fresh.size() < kBatchRows) {
      fresh.push_back(spent_rows->front());
      spent_rows->pop_front();
    }
  }
  if (!fresh.empty()) return;
  const size_t stride = row_length + 1;
  auto* words = new ompt_data_t[kBatchRows * stride];
  for (size_t row = 0; row < kBatchRows; ++row) fresh.push_back(&words[row * stride + 1]);
}

ompt_data_t* new_row(ThreadState& state) {
  if (state.fresh_slots.empty()) refill(state.fresh_slots);
  ompt_data_t* row = state.fresh_slots.back();
  state.fresh_slots.pop_back();
  std::fill_n(row, row_length, ompt_data_t{0});
  use_of(row).store(1, std::memory_order_relaxed);
  return row;
}

}  // namespace

void give_slots(ThreadState& state, ompt_data_t* word) {
  if (word != nullptr) __atomic_store_n(&word->ptr, new_row(state), __ATOMIC_RELEASE);
}

void publish_slots(const ompt_data_t* word) {
  if (ompt_data_t* row = row_behind(word)) use_of(row).store(1, std::memory_order_release);
}

void release_slots(ThreadState& state, ompt_data_t* word) {
  ompt_data_t* row = row_behind(word);
  // A task that is both detached and cancelled ends twice.
  if (row == nullptr || use_of(row).exchange(0, std::memory_order_relaxed) == 0) return;
  state.spent_slots.push_back(row);
  if (state.spent_slots.size() < kBatchRows) return;

  const std::lock_guard lock(pool_mutex);
  if (spent_rows == nullptr) spent_rows = new std::deque<ompt_data_t*>;
  spent_rows->insert(spent_rows->end(), state.spent_slots.begin(), state.spent_slots.end());
  state.spent_slots.clear();
}

ompt_data_t* slots_behind(ThreadState& state, const ompt_data_t* word) {
  if (word == nullptr) return nullptr;
  if (ompt_data_t* row = row_behind(word)) {
    static_cast<void>(use_of(row).load(std::memory_order_acquire));
    return row;
  }
  if (state.scratch_slots == nullptr) state.scratch_slots = new_row(state);
  return state.scratch_slots;
}

}  // namespace furrow::sdk::ompt
