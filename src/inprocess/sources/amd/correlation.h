// Ties device work to the call that caused it.
#pragma once

#include <cstdint>
#include <utility>

#include "common/model/device.h"
#include "common/support/id_block.h"

namespace furrow::amd {

class CallInProgress;
struct RefCount;

// The thread's outermost traced call of HSA, HIP or RCCL, and its supply of ids.
struct CurrentCall {
  CallInProgress* innermost = nullptr;  // of it and those inside it; null if there is none
  uint64_t correlation = 0;
  uint64_t stream = 0;       // the HIP stream that it, or a call inside it, was given; or 0
  RefCount* refs = nullptr;  // once work refers to its id, if the consumer wants retirements
  IdBlock<1 << 16> ids;      // tools are promised that the first have no gaps
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local CurrentCall current_call;

// The recorder's, if the process has one.
IdCounter& correlation_counter();

// Also for the consumer's other events, since its tools expect one series of ids.
inline uint64_t new_correlation_id() { return current_call.ids.next(correlation_counter); }

// Keeps a correlation id from being retired. Neither function allocates in a steady state, or takes
// a lock unless the consumer wants retirements.
struct CorrelationRef {
  // The first call takes the id of the thread's current call, or a new one if it is in none.
  uint64_t acquire();
  // After the work's last record. Once, on any thread, whether or not it was acquired.
  void release() const;

  uint64_t correlation = 0;
  uint64_t stream = 0;
  RefCount* refs = nullptr;
};

// Gives a traced call its id and, if it is the thread's outermost, makes it the current call.
class CallInProgress {
 public:
  explicit CallInProgress(uint64_t stream)
      : correlation_(new_correlation_id()),
        outer_(std::exchange(current_call.innermost, this)),
        outer_stream_(current_call.stream) {
    if (outer_ == nullptr) current_call.correlation = correlation_;
    if (stream != 0) current_call.stream = stream;
  }
  CallInProgress(const CallInProgress&) = delete;
  CallInProgress& operator=(const CallInProgress&) = delete;

  ~CallInProgress() {
    current_call.innermost = outer_;
    current_call.stream = outer_stream_;
    if (has_refs())
      CorrelationRef{correlation_, 0, std::exchange(current_call.refs, nullptr)}.release();
  }

  [[nodiscard]] uint64_t correlation() const { return correlation_; }
  // If so, the last release retires the id.
  [[nodiscard]] bool has_refs() const { return outer_ == nullptr && current_call.refs != nullptr; }

  const CallSpec* recorded_as = nullptr;

 private:
  uint64_t correlation_;
  CallInProgress* outer_;
  uint64_t outer_stream_;
};

}  // namespace furrow::amd
