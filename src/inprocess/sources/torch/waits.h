// The events of a process group's collectives. See common/model/process_groups.h.
#pragma once

#include "common/model/process_groups.h"

namespace furrow::torch {

struct Collective {
  bool operator==(const Collective&) const = default;

  uint64_t group = 0;  // 0 if this is none
  uint64_t size = 0;
  uint64_t sequence = 0;
  uint64_t bytes = 0;  // of its inputs
  uint64_t received_bytes = 0;
  uint8_t type = 0;  // a c10d::OpType
};

constexpr CallSpec call_named(const char* name, Role role = Role::kMpiCall) {
  return {Domain::kTorch, 0, 's', name, "", role, Detail::kProcessGroup};
}

void mark_group(uint64_t number, uint64_t size, uint64_t rank);
void mark_begun(const Collective& collective);
// Inside the wait for it.
void mark_done(const Collective& collective);

// A stretch in which a thread's waits for other ranks follow each other. PyTorch throws when a rank
// is gone or a wait times out, and the wait that is open then ends with the result 1.
class Waits {
 public:
  template <typename Body>
  void run(Body body) {
    outer_ = innermost_;
    innermost_ = this;
    watch([](void* given) { (*static_cast<Body*>(given))(); }, &body);
    leave(false);
  }
  // Of this thread, or null.
  static Waits* innermost() { return innermost_; }

  // These are for the body. A wait that it leaves open ends with it.
  void begin(const CallSpec& call);
  void begin(const Collective& awaited);
  void end(uint64_t result = 0);

  void leave(bool has_failed);

  const void* reducer = nullptr;  // DistributedDataParallel's, if that is what waits

 private:
  static void watch(void (*function)(void*), void* argument);

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Waits* innermost_ =
      nullptr;

  Waits* outer_ = nullptr;
  Collective awaited_;
  bool is_open_ = false;
  bool is_recorded_ = false;
};

}  // namespace furrow::torch
