// One handler for forks in each of Furrow's libraries, which calls those of its parts.
//
// A program that is linked to ROCTx has two copies of the probe, and the preloaded one takes the
// calls. The other asks libc for nothing unless it is called after all, since each handler costs
// each child page faults.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstddef>

namespace furrow::probe::forks {

inline constinit std::array<std::atomic<void (*)()>, 16> handlers{};
inline constinit std::atomic<size_t> handler_count{0};

inline void call_in_child(void (*handler)()) {
  if (const size_t place = handler_count++; place < handlers.size()) {
    handlers[place] = handler;
  } else {
    pthread_atfork(nullptr, nullptr, handler);
  }
}

// The handlers are called from here on. For one call, as the library joins the session or finds
// none.
inline void watch() {
  pthread_atfork(nullptr, nullptr, [] {
    for (const auto& place : handlers) {
      if (const auto handler = place.load()) handler();
    }
  });
}

}  // namespace furrow::probe::forks
