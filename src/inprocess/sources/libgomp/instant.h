#pragma once

#include "common/model/event.h"

namespace furrow::libgomp {

// While one lives, the calling thread's OMPT callbacks all tell of the same moment: nothing of the
// program or the runtime runs between them. The recorder then reads the clock only once.
class Instant {
 public:
  Instant() : was_open_(state.is_open) { state.is_open = true; }
  Instant(const Instant&) = delete;
  Instant& operator=(const Instant&) = delete;
  ~Instant() {
    if (!was_open_) state = {};
  }

  template <typename ReadClock>
  static Ticks time(ReadClock read_clock) {
    if (state.time != 0) return state.time;
    const Ticks now = read_clock();
    if (state.is_open) state.time = now;
    return now;
  }

  // The recorder has had to wait, or to do slow work.
  static void pass() { state.time = 0; }

 private:
  struct State {
    bool is_open;
    Ticks time;
  };
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local State state{};

  bool was_open_;
};

}  // namespace furrow::libgomp
